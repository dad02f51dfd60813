# The API's operations. document.go adds to each its roles, from the routes' table, and its errors, from codes.yaml.
# Schemas are in schemas.yaml.
openapi: 3.1.1
info:
  title: screenrelay
  version: "1"
  description: |
    screenrelay shows a bot's desktop to people, who take over and hand back. While a human holds control, the bot neither acts nor sees.

    A product's backend holds an `admin` token. For each customer it calls `createScreen`, and `createToken` once for its bot (role
    `agent`) and once for the person (role `control`). The bot calls `capture` and `act`, the person opens the token's `url`, and
    `deleteScreen` ends it all.

    A JSON body has at most 1 MiB, and an unknown field in it is refused. Later releases may add fields to answers, and values to
    their enums. An unknown route gets 404 `not_found`, and another method 405 `wrong_method`.
servers:
  - url: ../..
    description: The relay that serves this document, under any path prefix that a proxy gives it.
tags:
  - {name: screens, description: "Create, follow and delete screens, and their saved browser profiles."}
  - {name: tokens, description: "Who may call."}
  - {name: agent, description: "The bot's eyes and hands. A takeover cuts them off."}
  - {name: help, description: "The bot asks a person for help."}
  - {name: control, description: "People take over and hand back."}
  - {name: viewing, description: "Pictures, recordings and history."}
  - {name: files, description: "The folder that a screen's browser downloads to and uploads from."}
  - {name: desktop, description: "The X server and programs behind a screen that has no source."}
  - {name: relay, description: "The running program."}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: From `createToken`, or the command `screenrelay token`. When it expires or is voided, its open connections end.
    queryToken: {type: apiKey, in: query, name: token, description: "The same token, for clients that cannot set headers."}
    ticket: {type: apiKey, in: query, name: ticket, description: "From `createTicket`."}
    subprotocol: {type: apiKey, in: header, name: Sec-WebSocket-Protocol, description: "`binary, bearer.TOKEN`, which a page can set."}
  headers:
    WWW-Authenticate: {schema: {type: string}, description: "The scheme `Bearer`."}
    Upgrade: {schema: {type: string}, description: "`websocket`."}
    Retry-After: {schema: {type: integer}, description: "With `host_full`: the seconds to wait before the next try."}

# Parts that operations share, by YAML's anchors. This list is not served.
shared:
  - &screen {name: screen, in: path, required: true, schema: {type: string}, description: "The screen's name."}
  - &file
    name: file
    in: path
    required: true
    schema: {type: string}
    description: Up to 255 bytes of UTF-8, with no slash, backslash or control character.
  - &viewer
    name: viewer
    in: query
    schema: {type: string}
    description: Tells apart the tabs or programs that share a token, in up to 256 bytes. The holder names the one that took over.
  - &takeover {name: takeover, in: query, schema: {type: boolean}, description: "Connecting takes over, given the role `control` or `guest`."}
  - &build {name: build, in: query, schema: {type: string}, description: "Sent by the built-in viewer, to learn that it is outdated."}
  - &dialog
    name: dialog
    in: query
    schema: {type: string, enum: [accept, dismiss, keep]}
    description: What to do about a tab that shows a dialog. By default the session is refused.
  - &stuck
    name: stuck
    in: query
    schema: {type: string, enum: [close, keep]}
    description: What to do about a tab that does not answer. By default the session is refused.
  - &since {name: since, in: query, schema: {type: string, format: date-time}, description: "Leaves out what is earlier."}
  - &until {name: until, in: query, schema: {type: string, format: date-time}, description: "Leaves out what is later."}
  - &speed {name: speed, in: query, schema: {type: number, minimum: 1, maximum: 16, default: 1}, description: "How many times faster than it happened."}
  - &skipStill {name: skip_still, in: query, schema: {type: boolean}, description: "Shortens the spells in which the picture does not change."}
  - &epochHeader {Screenrelay-Epoch: {required: true, schema: {type: integer, format: int64}, description: "The lease's epoch during the call."}}
  - &bytes {schema: {type: string, format: binary}}
  - &text {schema: {type: string}}
  - &state {application/json: {schema: {$ref: "#/components/schemas/State"}}}
  - &lease {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}
  - &fileEntry {application/json: {schema: {$ref: "#/components/schemas/File"}}}
  - &issued {application/json: {schema: {$ref: "#/components/schemas/IssuedToken"}}}
  - &caller {content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}}
  - &inHeaderOrQuery [bearer: [], queryToken: []]
  - &events
    description: |
      Server-sent events, each with one line of JSON. A slow reader skips to the present, so compare epochs instead of counting.

      - `state`, a `StateEvent`: at once and on each change; twice a second for `changed_at` alone, and never for `confirmed_at` alone.
      - `activity`, an `ActivityEvent`: when a screen is, or stops being, stuck or blank.
      - `gone`, a `GoneEvent`: when it is no longer served.
      - `heartbeat`, a `HeartbeatEvent`: twice a second. Without it, take the states for out of date.
    content:
      text/event-stream:
        schema: {type: string}
        x-events:
          state: {$ref: "#/components/schemas/StateEvent"}
          activity: {$ref: "#/components/schemas/ActivityEvent"}
          gone: {$ref: "#/components/schemas/GoneEvent"}
          heartbeat: {$ref: "#/components/schemas/HeartbeatEvent"}

paths:
  /api/v1/screens:
    get:
      operationId: listScreens
      tags: [screens]
      summary: List the screens that the token is for
      parameters: [*viewer]
      responses:
        "200":
          description: Their states.
          headers:
            Screenrelay-Time:
              required: true
              schema: {type: string, format: date-time}
              description: The relay's clock, against which to judge `confirmed_at`.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/State"}}}}
    post:
      operationId: createScreen
      tags: [screens]
      summary: Create and start a screen
      description: Answers once its picture is live. Commands, sources, paths and browser flags come only from the template.
      parameters:
        - name: Idempotency-Key
          in: header
          schema: {type: string, maxLength: 255}
          description: Makes the call safe to repeat. While the screen exists, the same key and body answer with it again.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewScreen"}}}}
      responses:
        "201":
          description: The screen's state.
          headers: {Location: {required: true, schema: {type: string}, description: "The screen's address, relative to this one."}}
          content: *state
      x-errors: [no_such_template, screen_exists, profile_in_use, key_reused, desktop, no_browser, browser_failed, screen_unreachable]

  /api/v1/screens/{screen}:
    get:
      operationId: getScreen
      tags: [screens]
      summary: Get a screen's state
      description: This works during a takeover too.
      parameters: [*screen, *viewer]
      responses: {"200": {description: The state., content: *state}}
    delete:
      operationId: deleteScreen
      tags: [screens]
      summary: Delete a created screen
      description: Ends its programs, erases its files and voids its tokens. Its saved profile stays.
      parameters: [*screen]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Deletion"}}}}
      responses: {"204": {description: It is erased.}}
      x-errors: [not_created, human_has_control, not_erased]

  /api/v1/events:
    get:
      operationId: followScreens
      tags: [screens]
      summary: Follow all the screens that the token is for
      parameters: [*viewer]
      responses: {"200": *events}
      x-errors: [too_many_viewers]

  /api/v1/screens/{screen}/events:
    get:
      operationId: followScreen
      tags: [screens]
      summary: Follow one screen
      description: The stream ends after `gone`.
      parameters: [*screen, *viewer]
      responses: {"200": *events}
      x-errors: [too_many_viewers]

  /api/v1/profiles:
    get:
      operationId: listProfiles
      tags: [screens]
      summary: List the saved browser profiles
      responses: {"200": {description: The profiles., content: {application/json: {schema: {$ref: "#/components/schemas/Profiles"}}}}}

  /api/v1/profiles/{profile}:
    delete:
      operationId: deleteProfile
      tags: [screens]
      summary: Erase a saved profile that no screen uses
      parameters: [{name: profile, in: path, required: true, schema: {type: string}, description: "The profile's name."}]
      responses: {"204": {description: It is erased.}}
      x-errors: [no_such_profile, profile_in_use, desktop]

  /api/v1/tokens:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Make a token
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewToken"}}}}
      responses: {"201": {description: "The token, which the relay never shows again.", content: *issued}}
      x-errors: [no_such_screen, too_many_tokens, screen_unreachable, host_full]
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List the tokens and VNC passwords in force
      parameters: [{name: screen, in: query, schema: {type: string, minLength: 1}, description: "Lists only those that are limited to this screen."}]
      responses: {"200": {description: "The tokens, without their secrets.", content: {application/json: {schema: {$ref: "#/components/schemas/Tokens"}}}}}

  /api/v1/tokens/{id}:
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Void a token and its renewals
      description: Their connections end within a second. A takeover that was made with one stays.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: "The token's id, or the token itself."}]
      responses: {"204": {description: It is void.}}
      x-errors: [no_such_token, host_full]

  /api/v1/tokens/{id}/renew:
    post:
      operationId: renewToken
      tags: [tokens]
      summary: Get a later token with the same id
      description: Its viewers are the same viewers, so a holder keeps control. The earlier token stays good until it expires.
      parameters: [{name: id, in: path, required: true, schema: {type: string}, description: "The token's id."}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Renewal"}}}}
      responses: {"200": {description: The new token., content: *issued}}
      x-errors: [no_such_token, host_full]

  /api/v1/me:
    get:
      operationId: getIdentity
      tags: [tokens]
      summary: Learn what the caller's token says
      parameters: [*viewer]
      responses: {"200": {description: What it says., content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}}}

  /api/v1/screens/{screen}/ticket:
    post:
      operationId: createTicket
      tags: [tokens]
      summary: Get a ticket, to keep the token out of a URL
      description: It stands for the token in one `connectViewer` or `getFile`, within 30 s.
      parameters:
        - *screen
        - *viewer
        - *build
        - &created {name: created, in: query, schema: {type: string}, description: "The screen's `created_at`, which tells it from a later one of its name."}
      requestBody: *caller
      responses: {"200": {description: The ticket., content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}}
      x-errors: [page_outdated, screen_deleted, too_many_tickets, too_many_viewers]

  /api/v1/screens/{screen}/extend:
    post:
      operationId: extendViewer
      tags: [tokens]
      summary: Let a viewer go on under this token
      description: If the token is a renewal of theirs, the viewer's open connections and transfers now last as long as it does. Name the `viewer` in the query or the body.
      parameters: [*screen, *viewer, *created]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Extend"}}}}
      responses: {"200": {description: "Who the viewer now is, and for how long.", content: {application/json: {schema: {$ref: "#/components/schemas/Extension"}}}}}
      x-errors: [screen_deleted, stale_epoch, lease_not_stored]

  /api/v1/screens/{screen}/capture:
    get:
      operationId: capture
      tags: [agent]
      summary: Capture what the screen shows now
      description: After a hand-back, the bot must capture before it acts.
      parameters:
        - *screen
        - {name: width, in: query, schema: {type: integer, minimum: 0}, description: "Of a box that the picture is shrunk into. 0 sets no bound."}
        - {name: height, in: query, schema: {type: integer, minimum: 0}, description: "Of that box."}
        - name: region
          in: query
          schema: {type: string}
          description: A part to capture, as `left,top,right,bottom` in the screen's pixels. It is enlarged up to 4 times into the box.
        - {name: epoch, in: query, schema: {type: integer, format: int64, minimum: 0}, description: "The call is refused under any other."}
      responses:
        "200":
          description: The picture.
          headers:
            <<: *epochHeader
            Screenrelay-Capture: {required: true, schema: {type: string}, description: "The capture's id, for asking what has changed since."}
          content: {image/png: *bytes}
      x-errors: [fence, desktop, stale_epoch]

  /api/v1/screens/{screen}/actions:
    post:
      operationId: act
      tags: [agent]
      summary: Click, type, scroll and take screenshots
      description: All actions are checked before the first is done. A takeover, or the caller's hanging up, ends them.
      parameters: [*screen]
      requestBody:
        required: true
        content: {application/json: {schema: {oneOf: [$ref: "#/components/schemas/Batch", $ref: "#/components/schemas/VendorBatch"]}}}
      responses:
        "200": {description: All were done., headers: *epochHeader, content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}}
      x-errors: [fence, desktop, browser, stale_epoch, capture_required, confirmation_required, cannot_type, unsupported, load_failed, too_many_waits]

  /api/v1/screens/{screen}/wait:
    post:
      operationId: waitForScreen
      tags: [agent]
      summary: Wait until the screen settles or changes
      description: Running out of time is no error, but the outcome `timeout`.
      parameters: [*screen]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Wait"}}}}
      responses: {"200": {description: How the wait ended., content: {application/json: {schema: {$ref: "#/components/schemas/WaitOutcome"}}}}}
      x-errors: [fence, desktop, stale_epoch, no_such_capture, too_many_waits]

  /api/v1/screens/{screen}/changes:
    get:
      operationId: getChanges
      tags: [agent]
      summary: Find where the screen differs from a capture
      parameters:
        - *screen
        - {name: since, in: query, schema: {type: string}, description: "The id of one of the last 16 captures. By default the newest."}
      responses: {"200": {description: The regions., content: {application/json: {schema: {$ref: "#/components/schemas/Changes"}}}}}
      x-errors: [fence, desktop, no_such_capture, too_many_waits]

  /api/v1/screens/{screen}/cdp:
    get:
      operationId: connectDevTools
      tags: [agent]
      summary: Drive the screen's browser, over a WebSocket
      description: For Playwright's `connectOverCDP`, Puppeteer or chromedp. It starts the browser if need be.
      security: *inHeaderOrQuery
      parameters: [*screen, *dialog, *stuck]
      responses: {"101": {description: A WebSocket of the Chrome DevTools protocol. A takeover closes it with the code 4423.}}
      x-errors: [fence, desktop, browser, websocket_required]

  /api/v1/screens/{screen}/cdp/json/version:
    get:
      operationId: getBrowserVersion
      tags: [agent]
      summary: Find the browser's WebSocket, as on Chromium's own port
      description: It starts the browser if need be. The query is passed on into the answer, and the path may end in a slash.
      security: *inHeaderOrQuery
      parameters: [*screen, *dialog, *stuck]
      responses: {"200": {description: The browser., content: {application/json: {schema: {$ref: "#/components/schemas/BrowserVersion"}}}}}
      x-errors: [fence, desktop, browser]

  /api/v1/screens/{screen}/mcp:
    post:
      operationId: callMCP
      tags: [agent]
      summary: Use the bot's tools over the Model Context Protocol
      description: Streamable HTTP, for an MCP client. A tool's refusal is a tool error that begins with its code.
      parameters:
        - *screen
        - {name: width, in: query, schema: {type: integer, minimum: 0, default: 1280}, description: "Of the box that captures fit. 0 sets no bound."}
        - {name: height, in: query, schema: {type: integer, minimum: 0, default: 800}, description: "Of that box."}
        - {name: Mcp-Session-Id, in: header, schema: {type: string, maxLength: 128}, description: "As `initialize` answered it."}
        - {name: Mcp-Protocol-Version, in: header, schema: {type: string}, description: "From 2024-11-05 to 2025-11-25."}
      requestBody:
        required: true
        description: One JSON-RPC 2.0 message, of at most 8 MiB. `Accept` must have `application/json` and `text/event-stream`.
        content: {application/json: {schema: {type: object, additionalProperties: true}}}
      responses:
        "200":
          description: Server-sent events, of which the last is the answer.
          headers: {Mcp-Session-Id: {schema: {type: string}, description: "In the answer to `initialize`."}}
          content: {text/event-stream: *text}
        "202": {description: The message needs no answer.}
        "400":
          description: The body is no message (`bad_request`), or it breaks the protocol, which has errors of its own.
          content:
            application/json: {schema: {anyOf: [$ref: "#/components/schemas/Error", {type: object, required: [jsonrpc], additionalProperties: true}]}}
            text/plain: *text
        "415": {description: "`Content-Type` is not `application/json`.", content: {text/plain: *text}}

  /api/v1/screens/{screen}/help:
    post:
      operationId: askForHelp
      tags: [help]
      summary: Ask for a person
      description: Viewers and webhooks are told. Asking again with the same reason changes nothing, and another reason replaces the request.
      parameters: [*screen]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/HelpRequest"}}}}
      responses: {"200": {description: "The state, with the help link in `help.url`.", content: *state}}
      x-errors: [human_has_control]
    delete:
      operationId: dismissHelp
      tags: [help]
      summary: End the request without an answer
      parameters:
        - *screen
        - {name: id, in: query, schema: {type: string}, description: "Of the only request that the call may end."}
      responses: {"200": {description: The state., content: *state}}
      x-errors: [fence, no_such_request]

  /api/v1/screens/{screen}/help/wait:
    post:
      operationId: waitForHelp
      tags: [help]
      summary: Wait for the end of a request
      description: This works during a takeover. A long wait sends a space every 15 s before its JSON, for proxies.
      parameters: [*screen]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/HelpWait"}}}}
      responses: {"200": {description: How the request stands., content: {application/json: {schema: {$ref: "#/components/schemas/HelpResult"}}}}}
      x-errors: [no_such_request]

  /api/v1/screens/{screen}/takeover:
    post:
      operationId: takeOver
      tags: [control]
      summary: Take control from the bot
      description: The bot is locked out until a hand-back. A lost connection or an expired token is never one.
      parameters: [*screen, *viewer]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Takeover"}}}}
      responses: {"200": {description: The lease., content: *lease}}
      x-errors: [human_has_control, lease_not_stored]

  /api/v1/screens/{screen}/handback:
    post:
      operationId: handBack
      tags: [control]
      summary: Return control to the bot
      description: This also answers its request for help, if one stands.
      parameters: [*screen, *viewer]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Handback"}}}}
      responses: {"200": {description: The lease., content: *lease}}
      x-errors: [no_such_request, not_holder, stale_epoch, lease_not_stored, not_cleared]

  /api/v1/screens/{screen}/resume:
    post:
      operationId: createResumeToken
      tags: [control]
      summary: Get a token that is good for the caller's takeover alone
      description: It has the role `guest`, serves only the same `viewer`, and can be kept on a device in place of the caller's own.
      parameters: [*screen, *viewer]
      requestBody: *caller
      responses: {"200": {description: The token., content: {application/json: {schema: {$ref: "#/components/schemas/ResumeToken"}}}}}
      x-errors: [not_holder]

  /api/v1/screens/{screen}/rfb:
    get: &rfb
      operationId: connectRFB
      tags: [viewing]
      summary: Watch or control with a VNC client such as noVNC, over a WebSocket
      security: *inHeaderOrQuery
      parameters: [*screen, *viewer, *takeover]
      responses: {"101": {description: "A WebSocket of standard RFB, with the security type None."}}
      x-errors: [no_such_screen, edge, human_has_control, websocket_required, lease_not_stored, too_many_viewers, screen_unreachable]

  /websockify:
    get:
      <<: *rfb
      operationId: connectWebsockify
      summary: Connect a VNC client to the first screen that the token is for
      description: This is `connectRFB` at noVNC's default path.
      parameters: [*viewer, *takeover]

  /api/v1/screens/{screen}/view:
    get:
      operationId: connectViewer
      tags: [viewing]
      summary: Connect the built-in viewer, over a WebSocket
      description: Its protocol may change in any release, so other programs should use `connectRFB`.
      security: [subprotocol: [], ticket: []]
      parameters: [*screen, *viewer, *build]
      responses: {"101": {description: A WebSocket of the viewer's protocol.}}
      x-errors: [ticket_invalid, page_outdated, websocket_required, too_many_viewers]

  /api/v1/screens/{screen}/thumbnail:
    get:
      operationId: getThumbnail
      tags: [viewing]
      summary: Get a small picture of the screen
      description: Nobody gets one during a takeover.
      parameters:
        - *screen
        - *viewer
        - {name: If-None-Match, in: header, schema: {type: string}, description: "The `ETag` of the picture that the caller has."}
      responses:
        "200":
          description: A picture within 960x600.
          headers: &tagged {ETag: {required: true, schema: {type: string}, description: "Changes with the picture."}}
          content: {image/jpeg: *bytes}
        "304": {description: The caller has the current one., headers: *tagged}
      x-errors: [fence]

  /api/v1/screens/{screen}/analytics:
    get:
      operationId: getAnalytics
      tags: [viewing]
      summary: Learn what is happening on the screen, and whether the bot is stuck
      description: During a takeover it is paused, and an agent is refused.
      parameters: [*screen]
      responses: {"200": {description: The activity., content: {application/json: {schema: {$ref: "#/components/schemas/Analytics"}}}}}
      x-errors: [fence]

  /api/v1/screens/{screen}/heatmap:
    get:
      operationId: getHeatmap
      tags: [viewing]
      summary: See where the screen has changed lately
      parameters:
        - *screen
        - name: size
          in: query
          schema: {type: string, enum: [screen, cells], default: screen}
          description: The screen's own size, or one pixel for each cell of 16x16.
      responses: {"200": {description: "A translucent picture, from clear to red for the busiest.", content: {image/png: *bytes}}}
      x-errors: [fence]

  /api/v1/screens/{screen}/recording:
    get:
      operationId: record
      tags: [viewing]
      summary: Record the screen until the caller hangs up
      description: Nothing shown during a takeover is recorded. `screenrelay export` makes a video of it.
      parameters:
        - *screen
        - {name: fps, in: query, schema: {type: integer, minimum: 1, maximum: 60, default: 10}, description: "The most pictures a second."}
      responses: {"200": {description: An endless stream in the format FBS., content: {application/octet-stream: *bytes}}}
      x-errors: [too_many_viewers, screen_unreachable]

  /api/v1/screens/{screen}/recordings:
    get:
      operationId: listRecordings
      tags: [viewing]
      summary: List what `record` has stored of the screen
      parameters: [*screen]
      responses: {"200": {description: The files., content: {application/json: {schema: {$ref: "#/components/schemas/Recordings"}}}}}

  /api/v1/screens/{screen}/recordings/{recording}:
    get:
      operationId: getRecording
      tags: [viewing]
      summary: Download a stored recording
      description: Of the newest, which may still grow, it sends as much as there is. `screenrelay export` makes a video of it.
      parameters: [*screen, {name: recording, in: path, required: true, schema: {type: string}, description: "Its name in the list."}]
      responses: {"200": {description: A file in the format FBS., content: {application/octet-stream: *bytes}}}
      x-errors: [no_such_file]

  /api/v1/screens/{screen}/history:
    get:
      operationId: getHistory
      tags: [viewing]
      summary: Read a page of the screen's journal
      parameters:
        - *screen
        - {name: after, in: query, schema: {type: integer, format: int64, minimum: 0}, description: "A `seq`, such as the last page's `next`."}
        - {name: before, in: query, schema: {type: integer, format: int64, minimum: 0}, description: "A `seq`. The page is the last events below it."}
        - {name: last, in: query, schema: {type: boolean}, description: "The page is the last events that match, not the first."}
        - *since
        - *until
        - {name: type, in: query, schema: {type: string}, description: "Only events of these types, with commas between."}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: "The most events."}
      responses: {"200": {description: The page., content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}}

  /api/v1/screens/{screen}/frame:
    get:
      operationId: getFrame
      tags: [viewing]
      summary: See the screen as it was recorded at a moment
      parameters: [*screen, {name: at, in: query, required: true, schema: {type: string, format: date-time}, description: "The moment."}]
      responses:
        "200":
          description: The exact picture.
          headers: {Screenrelay-Shown-Since: {required: true, schema: {type: string, format: date-time}, description: "When that picture appeared."}}
          content: {image/png: *bytes}
      x-errors: [not_recorded]

  /api/v1/screens/{screen}/timeline:
    get:
      operationId: getTimeline
      tags: [viewing]
      summary: Learn when the screen was recorded, busy or taken over
      description: By default it covers all that is kept.
      parameters:
        - *screen
        - *since
        - *until
        - {name: buckets, in: query, schema: {type: integer, minimum: 1, maximum: 2000, default: 500}, description: "Into how many parts the range is divided."}
      responses: {"200": {description: The timeline., content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}}}

  /api/v1/screens/{screen}/replay:
    get:
      operationId: replay
      tags: [viewing]
      summary: Feed the built-in player
      description: Its format may change in any release.
      parameters:
        - *screen
        - {name: at, in: query, required: true, schema: {type: string, format: date-time}, description: "Where it begins."}
        - *speed
        - *skipStill
        - {name: hold, in: query, schema: {type: boolean}, description: "Only the picture at `at`."}
        - {name: rate, in: query, schema: {type: integer}, description: "What the page's link carries, in bytes a second."}
        - *build
      responses: {"200": {description: "A stream of pictures, and of the spells without one.", content: {application/octet-stream: *bytes}}}
      x-errors: [too_many_viewers, page_outdated, busy, screen_unreachable]

  /api/v1/screens/{screen}/video:
    get:
      operationId: getVideo
      tags: [viewing]
      summary: Download a span of the recordings as a video
      description: |
        The span, divided by `speed`, may last an hour, and the file may have 1 GiB. It is made first, and then sent.
        If that takes over 20 s, the answer begins without `Content-Length`, and a failure cuts the connection.
      security: [bearer: [], ticket: []]
      parameters:
        - *screen
        - {<<: *since, required: true}
        - {<<: *until, description: "Leaves out what is later. By default it is now."}
        - *speed
        - *skipStill
      responses:
        "200":
          description: VP8 at 10 frames a second, marked as a replay.
          headers: {Content-Disposition: {required: true, schema: {type: string}, description: "An attachment, named by the screen and the time."}}
          content: {video/webm: *bytes}
      x-errors: [not_recorded, too_many_viewers, ticket_invalid, too_large, disk_full, busy, screen_unreachable]

  /api/v1/screens/{screen}/files:
    get:
      operationId: listFiles
      tags: [files]
      summary: List the screen's folder
      description: A person may use the folder while holding control, an agent while no person does, and an admin except during a private takeover.
      parameters: [*screen, *viewer]
      responses: {"200": {description: The folder., content: {application/json: {schema: {$ref: "#/components/schemas/Folder"}}}}}
      x-errors: [folder, desktop]

  /api/v1/screens/{screen}/files/{file}:
    get:
      operationId: getFile
      tags: [files]
      summary: Download a file
      description: A change of control cuts it short of its `Content-Length`.
      security: [bearer: [], ticket: []]
      parameters: [*screen, *file, *viewer]
      responses:
        "200":
          description: Its content.
          headers:
            Content-Disposition: {required: true, schema: {type: string}, description: "An attachment, with the file's name."}
            Last-Modified: {required: true, schema: {type: string}, description: "When it was last written."}
          content: {application/octet-stream: *bytes}
      x-errors: [folder, desktop, ticket_invalid, no_such_file]
    put:
      operationId: putFile
      tags: [files]
      summary: Upload a file, in place of any of that name
      description: An upload that breaks off, or pauses for 30 s, stores nothing.
      parameters:
        - *screen
        - *file
        - *viewer
        - {name: beside, in: query, schema: {type: boolean}, description: "A name that is taken gets a number."}
        - {name: keep, in: query, schema: {type: boolean}, description: "The file outlasts the caller's private takeover."}
      requestBody: {description: "The file itself, of at most 1 GiB, and not a form.", content: {application/octet-stream: *bytes}}
      responses: {"200": {description: The stored file., content: *fileEntry}}
      x-errors: [folder, desktop, too_large, disk_full]
    patch:
      operationId: keepFile
      tags: [files]
      summary: Say whether a file outlasts the private takeover in which it was added
      parameters: [*screen, *file, *viewer]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/FileChange"}}}}
      responses: {"200": {description: The file., content: *fileEntry}}
      x-errors: [folder, desktop, no_such_file]
    delete:
      operationId: deleteFile
      tags: [files]
      summary: Erase a file
      parameters: [*screen, *file, *viewer]
      responses: {"204": {description: It is erased.}}
      x-errors: [folder, desktop, no_such_file]

  /api/v1/screens/{screen}/start:
    post:
      operationId: startDesktop
      tags: [desktop]
      summary: Start the desktop, unless it runs
      parameters: [*screen]
      responses: {"200": {description: The state., content: *state}}
      x-errors: [desktop, not_managed]

  /api/v1/screens/{screen}/stop:
    post:
      operationId: stopDesktop
      tags: [desktop]
      summary: End the desktop and its programs
      description: The screen and its files stay. During a takeover this needs `force`, which hands back if the stop succeeds.
      parameters: [*screen, *viewer]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Override"}}}}
      responses: {"200": {description: The state., content: *state}}
      x-errors: [desktop, not_managed, human_has_control, stop_failed]

  /api/v1/screens/{screen}/install:
    post:
      operationId: installDesktop
      tags: [desktop]
      summary: Begin to install the packages that the desktop lacks
      description: This works where it needs no password, and not for a token that is limited to a created screen. `desktop.state` is `installing` until it has ended.
      parameters: [*screen]
      responses: {"200": {description: The state., content: *state}}
      x-errors: [desktop, not_managed]
    get:
      operationId: getInstallLog
      tags: [desktop]
      summary: Read what the latest install has printed
      parameters: [*screen]
      responses: {"200": {description: Its end., content: {application/json: {schema: {$ref: "#/components/schemas/InstallLog"}}}}}
      x-errors: [not_managed]

  /healthz:
    get:
      operationId: getHealth
      tags: [relay]
      summary: Learn whether the relay can work
      security: []
      responses: {"200": {description: It can., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}}
      x-errors: [unhealthy]

  /api/v1/openapi.json:
    get:
      operationId: getOpenAPI
      tags: [relay]
      summary: Get this document
      security: []
      responses: {"200": {description: OpenAPI 3.1., content: {application/json: {schema: {type: object, additionalProperties: true}}}}}
      x-errors: [guarded]

  /metrics:
    get:
      operationId: getMetrics
      tags: [relay]
      summary: Scrape the metrics
      responses: {"200": {description: "Prometheus' text format, unless `Accept` asks for another of its formats.", content: {text/plain: *text}}}

  /debug/pprof/:
    get:
      operationId: listRuntimeProfiles
      tags: [relay]
      summary: List Go's runtime profiles
      responses:
        "200": {description: A page of links., content: {text/html: *text}}
        "404": &noPprof {description: "The relay runs without `--pprof`, or there is no such profile.", content: {text/plain: *text}}

  /debug/pprof/{name}:
    get:
      operationId: getRuntimeProfile
      tags: [relay]
      summary: Get one of Go's runtime profiles
      description: The package `net/http/pprof` serves it, with its own parameters and errors.
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}, description: "Such as `heap`, `goroutine` or `profile`."}
        - {name: seconds, in: query, schema: {type: integer, minimum: 1}, description: "How long to measure."}
      responses:
        "200":
          description: The profile, for `go tool pprof`.
          headers: {Content-Disposition: {schema: {type: string}, description: "An attachment."}}
          content: {application/octet-stream: *bytes}
        "404": *noPprof
