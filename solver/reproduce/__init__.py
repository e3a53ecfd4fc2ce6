"""The results of Okazaki et al. (2022), made again: see `reproduction`."""
