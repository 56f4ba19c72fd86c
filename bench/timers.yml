# What ast-grep is given to do in speed.py: find each language's timers and sleep loops.
id: python
language: python
rule:
  any: [pattern: time.sleep($$$), pattern: asyncio.sleep($$$), pattern: sleep($$$)]
  inside: { any: [kind: while_statement, kind: for_statement], stopBy: end }
---
id: rust
language: rust
rule:
  kind: call_expression
  has: { field: function, regex: '\b(sleep|interval|interval_at)$' }
---
id: go
language: go
rule:
  kind: call_expression
  has: { field: function, regex: '^time\.(Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$' }
---
id: java
language: java
rule:
  kind: method_invocation
  has: { field: name, regex: "^(sleep|schedule|scheduleAtFixedRate|scheduleWithFixedDelay)$" }
---
id: javascript
language: javascript
rule:
  any: [pattern: setInterval($$$), pattern: setTimeout($$$)]
---
id: typescript
language: typescript
rule:
  any: [pattern: setInterval($$$), pattern: setTimeout($$$)]
---
id: tsx
language: tsx
rule:
  any: [pattern: setInterval($$$), pattern: setTimeout($$$)]
