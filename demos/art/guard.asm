{
  "entry": "idle",
  "states": {"idle": "idle", "walk": "walk", "alert": "alert"},
  "parameters": {"alert": false},
  "transitions": [
    {"from": "*", "to": "alert", "when": "alert"},
    {"from": "alert", "to": "idle", "when": "!alert"},
    {"from": "idle", "to": "walk", "when": "speed > 5"},
    {"from": "walk", "to": "idle", "when": "speed < 5", "blend": 0.1}
  ]
}
