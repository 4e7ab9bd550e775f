"""One module or package per figure, named as the figure is. See `cutline.figure`."""
