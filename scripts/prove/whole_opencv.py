"""Runs a frozen image network in OpenCV, for whole_models.py. Usage: whole_opencv.py GRAPH CALLS.npz"""
import sys

import cv2
import numpy as np

arrays = np.load(sys.argv[2])
images, want = (arrays[name] for name in sorted(arrays.files))
net = cv2.dnn.readNetFromTensorflow(sys.argv[1])
net.setInput(np.ascontiguousarray(images.transpose(0, 3, 1, 2)))
print(np.abs(net.forward() - want).max() / np.abs(want).max())
