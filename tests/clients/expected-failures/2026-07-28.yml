# Scenarios that do not apply to Wikicell. A fault of the server never belongs here.
# The suite also runs, but does not score, the tasks extension and its pending scenarios.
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

  # An answer is plain JSON, with no stream to carry a notification or a request.
  - tools-call-with-progress
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel

  # These need a tool that depends on a capability of the client, and no tool can.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # No call asks the client for more input: no elicitation, sampling or roots.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
