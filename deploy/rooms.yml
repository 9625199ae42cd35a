# Looks after every room over SSH. See docs/fleet.md.
#   ansible-playbook -i inventory.yml deploy/rooms.yml -e job=install [--limit flat-12]
- name: Look after the rooms, one first
  hosts: rooms
  become: true
  gather_facts: false
  serial: [1, 4]
  any_errors_fatal: true
  vars:
    jobs: [install, settings, model, rollback, rollback_model, backup, restore, clips]
    source: "{{ playbook_dir | dirname }}"
    secrets: "{{ inventory_dir }}/secrets"
    backups: "{{ inventory_dir }}/backups"
    backup: "{{ backups }}/{{ inventory_hostname }}.tar.gz"
    fetched_clips: "{{ inventory_dir }}/clips"
    its_clips: "{{ config.clips.folder | default('/var/lib/radard/clips') }}"
    # Under other names, because a play's variables would hide the inventory's.
    its_sensor: "{{ sensor | default('spi') }}"
    its_port: "{{ broker_port | default(8883) }}"
    config: >-
      {{ {"site": inventory_hostname, "source": {"type": "spi" if its_sensor == "spi" else "infineon"},
          "state_dir": "/var/lib/radard",
          "mqtt": {"host": broker, "port": its_port | int, "username": inventory_hostname,
                   "password_file": "/etc/radard/mqtt-password", "tls": {"ca_file": "/etc/radard/mqtt-ca.pem"}}}
         | combine(settings | default({}), room_settings | default({}), recursive=true) }}

  tasks:
    - name: Check the job
      ansible.builtin.assert:
        that: job | default("") in jobs
        fail_msg: "Give -e job= one of {{ jobs | join(', ') }}"
        quiet: true

    - name: Work in a folder of root's
      block:
        - name: Make it
          ansible.builtin.tempfile: {state: directory, prefix: radard-}
          register: work
          changed_when: false

        - name: Install or upgrade
          when: job in ["install", "restore"]
          block:
            - name: Pack the source
              ansible.builtin.tempfile: {suffix: .tar.gz}
              delegate_to: localhost
              become: false
              register: packed
              changed_when: false
            - name: Fill the pack
              ansible.builtin.command:
                argv: [tar, -czf, "{{ packed.path }}", -C, "{{ source }}", --exclude=__pycache__,
                       pyproject.toml, README.md, radard, models, deploy]
              delegate_to: localhost
              become: false
              changed_when: false
            - name: Copy the source
              ansible.builtin.unarchive: {src: "{{ packed.path }}", dest: "{{ work.path }}"}
            - name: Copy the login
              ansible.builtin.copy: {src: "{{ secrets }}/{{ item.src }}", dest: "{{ work.path }}/{{ item.dest }}", mode: "0600"}
              loop: [{src: ca.pem, dest: ca.pem}, {src: "{{ inventory_hostname }}.password", dest: password}]
              diff: false
            - name: Copy the SDK's wheel
              ansible.builtin.copy: {src: "{{ sdk_wheel }}", dest: "{{ work.path }}/", mode: "0600"}
              when: sdk_wheel is defined
            - name: See whether it has a config
              ansible.builtin.stat: {path: /etc/radard/config.yaml}
              register: earlier
            - name: See whether it is a home, with a dashboard of its own
              ansible.builtin.stat: {path: /etc/radard-dashboard/home-options}
              register: home
            - name: Run the installer
              ansible.builtin.command:
                chdir: "{{ work.path }}"
                argv: >-
                  {{ ["deploy/install.sh"]
                     + ([] if earlier.stat.exists else ["--sensor", its_sensor])
                     + ([] if earlier.stat.exists and not home.stat.exists else
                        ["--site", inventory_hostname, "--broker", broker ~ ":" ~ its_port,
                         "--username", inventory_hostname, "--password-file", "password", "--ca-file", "ca.pem"])
                     + (["--sdk-wheel", sdk_wheel | basename] if sdk_wheel is defined else []) }}
          always:
            - name: Delete the pack
              ansible.builtin.file: {path: "{{ packed.path }}", state: absent}
              delegate_to: localhost
              become: false
              when: packed.path is defined
              changed_when: false

        - name: Back up
          when: job == "backup"
          block:
            # The daemon is frozen, not stopped, so that its files hold still and the room stays online.
            - name: Pack the state and the config
              ansible.builtin.shell: |
                trap 'systemctl kill --kill-who=main --signal=CONT radard || true' EXIT
                systemctl kill --kill-who=main --signal=STOP radard || true
                tar -cf backup.tar -C / --exclude=clips --exclude=engines --exclude='*.sock' var/lib/radard etc/radard
                packed=$?
                systemctl kill --kill-who=main --signal=CONT radard || true
                [ $packed = 0 ] && gzip backup.tar
              args: {chdir: "{{ work.path }}"}
              changed_when: false
            - name: Make a private folder for it
              ansible.builtin.file: {path: "{{ backups }}", state: directory, mode: "0700"}
              delegate_to: localhost
              become: false
            - name: Fetch it
              ansible.builtin.fetch: {src: "{{ work.path }}/backup.tar.gz", dest: "{{ backup }}", flat: true}

        - name: Restore
          when: job == "restore"
          block:
            - name: Copy the backup
              ansible.builtin.copy: {src: "{{ backup }}", dest: "{{ work.path }}/backup.tar.gz", mode: "0600"}
            # A backup's incidents are old news, so its state.db stays out.
            - name: Unpack it
              ansible.builtin.command:
                argv: [tar, -xzf, "{{ work.path }}/backup.tar.gz", -C, /, --exclude=state.db*]
              notify: Restart

        - name: Fetch the clips
          when: job == "clips"
          block:
            - name: Make a private folder for them
              ansible.builtin.file: {path: "{{ fetched_clips }}", state: directory, mode: "0700"}
              delegate_to: localhost
              become: false
            - name: List them
              ansible.builtin.find: {paths: "{{ its_clips }}", recurse: true}
              register: listed
            # File by file, since a fetch with root's rights passes through memory. What is hidden is no clip.
            - name: Fetch them
              ansible.builtin.fetch:
                src: "{{ its_clips }}/{{ item }}"
                dest: "{{ fetched_clips }}/{{ inventory_hostname }}/{{ item }}"
                flat: true
                fail_on_missing: false
                validate_checksum: false  # one may still be growing
              loop: "{{ listed.files | map(attribute='path') | map('relpath', its_clips) | reject('search', '(^|/)[.]') | list }}"

        - name: Change the settings
          when: job in ["install", "settings"]
          block:
            - name: Copy the login
              ansible.builtin.copy: {src: "{{ secrets }}/{{ item.src }}", dest: "/etc/radard/{{ item.dest }}", group: radard, mode: "0640"}
              loop: [{src: ca.pem, dest: mqtt-ca.pem}, {src: "{{ inventory_hostname }}.password", dest: mqtt-password}]
              diff: false
              notify: Restart
            - name: See whether there is a config to keep
              ansible.builtin.stat: {path: /etc/radard/config.yaml}
              register: kept
            - name: Read it
              ansible.builtin.slurp: {src: /etc/radard/config.yaml}
              register: on_device
              when: kept.stat.exists
            - name: Put the inventory's keys into it, if the result is valid
              ansible.builtin.copy:
                content: "{{ on_device.content | default('') | b64decode | with_inventory(config | to_nice_yaml) }}"
                dest: /etc/radard/config.yaml
                backup: true
                group: radard
                mode: "0640"
                validate: /usr/local/bin/radard registers --config %s
              notify: Restart

        - name: Roll out a model
          when: job == "model"
          block:
            - name: Copy the bundle
              ansible.builtin.copy: {src: "{{ bundle }}/", dest: "{{ work.path }}/bundle/", mode: "0644"}
            - name: Install it
              ansible.builtin.command: {argv: [/usr/local/bin/radard, model, install, "{{ work.path }}/bundle"]}

        - name: Go back to the model before
          when: job == "rollback_model"
          ansible.builtin.command: {argv: [/usr/local/bin/radard, model, rollback]}

        - name: Go back to the version before
          when: job == "rollback"
          ansible.builtin.script: "{{ playbook_dir }}/install.sh --rollback"
      always:
        - name: Delete it
          ansible.builtin.file: {path: "{{ work.path }}", state: absent}
          when: work.path is defined
          changed_when: false

    - name: Restart where needed
      ansible.builtin.meta: flush_handlers

    - name: Prove that the room is watched and reaches the broker, before the next one is touched
      ansible.builtin.command: {argv: [/usr/local/bin/radard, doctor, --json]}
      register: doctor
      vars:
        # A GPU's engines take minutes to build, while the CPU watches the room.
        failures: >-
          {{ (doctor.stdout | from_json).checks | selectattr("status", "eq", "fail") | rejectattr("check", "eq", "back end") | list }}
      failed_when: failures | length > 0
      until: doctor is not failed
      retries: "{{ doctor_retries | default(8) }}"
      delay: 5
      when: job not in ["backup", "clips"]
      changed_when: false

  handlers:
    - name: Restart
      ansible.builtin.systemd: {name: radard, state: restarted}
