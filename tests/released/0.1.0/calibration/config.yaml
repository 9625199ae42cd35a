state_dir: state
mounting: {height_m: 1.4, tilt_deg: 15}
