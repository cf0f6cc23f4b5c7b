{
  "entry": "idle",
  "states": {"idle": "idle", "walk": "walk"},
  "transitions": [
    {"from": "idle", "to": "walk", "when": "speed > 5"},
    {"from": "walk", "to": "idle", "when": "speed < 5"}
  ]
}
