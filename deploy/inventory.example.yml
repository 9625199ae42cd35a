# Copy it to a folder of your own. Beside it, secrets/ holds ca.pem and a SITE.password for each room.
rooms:
  vars:
    ansible_user: admin
    broker: hub.example.org
    sensor: spi                 # or usb, with sdk_wheel: FILE
    settings:                   # any keys of config.yaml, for every room
      alerts: {no_movement_s: 900}
  hosts:
    flat-11:                    # the site
      ansible_host: 192.0.2.11
      room_settings:
        mounting: {height_m: 1.5, tilt_deg: 15}
    flat-12:
      ansible_host: 192.0.2.12
      room_settings:
        mounting: {height_m: 1.8, tilt_deg: 25}
