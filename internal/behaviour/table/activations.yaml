behaviours: []
