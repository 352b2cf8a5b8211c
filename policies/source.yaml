# Code that calls the generated C++, Java or Python wrappers must keep
# compiling, and bind as before.
version: 1
extends: backward
guard: [source]
