# Asks whether a validator's feedback helps a model write plain JavaScript that behaves as asked, against its own first
# answer. The cases, their references and the phrasings are model-written.
name: ui-js
question: Does validator feedback improve browser JavaScript written in one shot?
cases: cases.yaml
prompt: |
  Write plain JavaScript, with no libraries, for this page body:

  {{html}}

  Your code runs once, as a script, after the body has loaded.

  Task: {{task}}

  The page may start with other values, classes or list items than those shown, and the user may act more than once.
  Text can be pasted as well as typed, so a field's value may change with no key event.
  Change nothing that the task does not ask for, and raise no error.

  Reply with only the code: no script tag, no code fence and no explanation.
generator: { type: external }
arms:
  - name: one-shot
  - { name: loop, from: one-shot, maxRounds: 3, feedback: { type: javascript } }
grader: { type: dom, language: javascript }
