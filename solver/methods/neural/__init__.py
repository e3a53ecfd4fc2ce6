"""What the two neural networks share. Only this package and they import PyTorch."""
