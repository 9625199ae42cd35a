# /etc/radard/config.yaml for one room. Keys that are left out keep their defaults.
# After a change: sudo systemctl restart radard

site: flat-12              # topics are radard/flat-12/...

source:
  type: spi                # or infineon, for the USB board

mounting:
  height_m: 1.27           # from the floor to the sensor
  tilt_deg: 0              # positive is downward

mqtt:
  host: broker.example.org
  username: flat-12
  password_file: /etc/radard/mqtt-password
  tls:
    ca_file: /etc/radard/mqtt-ca.pem

home_assistant:
  enabled: false

model:
  backend: auto            # or tensorrt, cuda, cpu

state_dir: /var/lib/radard # the only folder that the service may write to
