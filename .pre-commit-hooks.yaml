- id: jitterlint
  name: jitterlint
  description: Find timers, retries and schedules that make a fleet call a shared service all at once
  entry: jitterlint check
  language: rust
  # Crontabs and systemd timers have no type of their own. jitterlint passes over the files that it does not know.
  types: [text]
  # One process shares its parsed files between threads.
  require_serial: true
