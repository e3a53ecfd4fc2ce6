"""The results of Okazaki et al. (2022), made again. Only `models` is light to import."""
