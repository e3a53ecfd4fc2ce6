"""The posterior of a fit: its noise, its density, the sampler, and what the draws say."""
