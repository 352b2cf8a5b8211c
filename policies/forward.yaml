# Graphs written for the new registry must work on the old one. For fleets in
# which producers are upgraded before consumers.
version: 1
extends: backward
guard: [forward]
