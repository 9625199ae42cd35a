blueprint:
  name: "radard: tell me of every alarm"
  description: >-
    Tells of each new incident in one room, and of the room going offline. A fall or a pulled cord is told again
    until somebody presses Acknowledge or Resolve, also one that came while Home Assistant was off.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    unanswered:
      name: The room's "Unanswered" sensor
      selector:
        entity:
          filter: {integration: mqtt, domain: sensor}
    person_down:
      name: The room's "Person down" sensor
      selector:
        entity:
          filter: {integration: mqtt, domain: binary_sensor, device_class: safety}
    tell:
      name: What to do
      description: >-
        For example, send a notification whose text is `{{ message }}`. The variable `urgent` is true for a fall
        or a pulled cord.
      selector:
        action:
    remind_minutes:
      name: Minutes between reminders
      description: Of an unanswered fall, and of a room that is offline.
      default: /5
      selector:
        select:
          options:
            - {label: "1", value: /1}
            - {label: "5", value: /5}
            - {label: "15", value: /15}
    offline_s:
      name: Seconds offline before that is told
      description: Long enough for a restart.
      default: 60
      selector:
        number: {min: 1, max: 3600, mode: box}

# A slow notification must not hold up the next one.
mode: parallel
max: 100

triggers:
  - {id: change, trigger: state, entity_id: !input unanswered}
  - {id: start, trigger: homeassistant, event: start}
  - {id: start, trigger: event, event_type: automation_reloaded}
  - {id: offline, trigger: state, entity_id: !input person_down, to: unavailable, for: {seconds: !input offline_s}}
  - {id: reminder, trigger: time_pattern, minutes: !input remind_minutes}

variables:
  unanswered: !input unanswered
  person_down: !input person_down
  offline_s: !input offline_s
  falls: [LYD, NO_MOVEMENT, CALL]
  words:
    LYD: somebody is on the floor
    NO_MOVEMENT: somebody has stopped moving
    CALL: somebody has pulled the cord
    LONG_STAY: somebody has stayed for very long
    SENSOR_FAULT: the radar is not working
    MOUNTING: the radar has been moved
    TEST: test alarm
  words_when_over:
    LYD: somebody was on the floor
    NO_MOVEMENT: somebody had stopped moving
    LONG_STAY: somebody had stayed for very long
    SENSOR_FAULT: the radar was not working
    MOUNTING: the radar had been moved
  cause: "{{ trigger.id | default('start') }}"
  news: >-
    {% set listed = state_attr(unanswered, 'incidents') or [] %}
    {% if cause == 'change' %}
      {% set before = trigger.from_state.attributes.get('incidents', []) if trigger.from_state else [] %}
      {% set after = trigger.to_state.attributes.get('incidents', []) if trigger.to_state else [] %}
      {{ after | rejectattr('incident', 'in', before | map(attribute='incident') | list) | list }}
    {% elif cause == 'start' %}
      {{ listed }}
    {% else %}
      {{ listed | selectattr('type', 'in', falls) | list }}
    {% endif %}
  is_offline: >-
    {{ cause == 'offline' or (cause == 'reminder' and not has_value(person_down) and
       (not states[person_down] or (now() - states[person_down].last_changed).total_seconds() > offline_s)) }}
  urgent: "{{ news | selectattr('type', 'in', falls) | list | count > 0 }}"
  room: "{{ device_attr(unanswered, 'name_by_user') or device_attr(unanswered, 'name') or unanswered }}"
  message: >-
    {% set told = namespace(parts=[]) %}
    {% for each in (news | selectattr('type', 'in', falls) | list)[-3:]
                 + (news | rejectattr('type', 'in', falls) | list)[-3:] %}
      {% set what = (not each.active and words_when_over.get(each.type)) or words.get(each.type, each.type) %}
      {% set told.parts = told.parts + [what ~ as_local(as_datetime(each.since)).strftime(' (%H:%M)')] %}
    {% endfor %}
    {{ room }}: {{ (told.parts + (['the room is offline, and nobody is watched'] if is_offline else [])) | join('; ') }}

conditions:
  - "{{ news | count > 0 or is_offline }}"

actions: !input tell
