{
  "entry": "shut",
  "states": {"shut": "shut", "open": "open"},
  "parameters": {"shut": true},
  "transitions": [
    {"from": "shut", "to": "open", "when": "!shut"},
    {"from": "open", "to": "shut", "when": "shut"}
  ]
}
