state_dir: state
mounting: {height_m: 1.5, tilt_deg: 23}
