# Scenarios that do not apply to Wikicell. A fault of the server never belongs here.
server:
  # Arguments are not completed, and that capability is not declared.
  - completion-complete

  # The wiki has no prompts: its list is empty.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image

  # These read test:// resources, which the test plugin lacks. The official clients read wiki://.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read

  # An answer is plain JSON, with no stream to carry a notification.
  - logging-set-level
  - tools-call-with-logging
  - tools-call-with-progress
  - resources-subscribe
  - resources-unsubscribe

  # No tool asks the client for a model's answer, or for a person's.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # It warns of a missing session id: the endpoint is stateless, and opens no stream.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
