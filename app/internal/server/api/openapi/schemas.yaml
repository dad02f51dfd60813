# The API's JSON. A test holds each schema to its type in the package client.
# Those of requests forbid other fields, as the relay does. Those of answers do not, so that a later release can add some.

Error:
  type: object
  required: [code, message]
  properties:
    code: {$ref: "#/components/schemas/ErrorCode"}
    message: {type: string, description: "Names the cause and the remedy, for a person."}

# Screens

NewScreen:
  type: object
  description: What it leaves out comes from the template.
  additionalProperties: false
  properties:
    name: {type: string, description: "Up to 64 of a-z, 0-9, - and _, starting with a letter or digit. By default a random one."}
    template: {type: string, description: "One of `templates` in the settings file. By default `default`."}
    geometry: {type: string, examples: [1280x800], description: "The desktop's size, each side from 200 to 8192."}
    ttl: {type: string, examples: [15m], description: "The screen is deleted after this long, but never while a human holds control."}
    profile: {type: string, description: "A saved browser profile, which outlives the screen. It is made if it is new."}
    browser: {type: boolean, description: "Starts the browser too, and answers once that is ready."}
    record: {type: boolean, description: "Records the screen into its directory."}

Deletion:
  type: object
  additionalProperties: false
  properties:
    force: {type: boolean, description: "Deletes the screen even while a human holds control."}

State:
  type: object
  description: A screen. Only one that was created over HTTP has `template`, `profile`, `created_at` and `expires_at`.
  required: [name, instance, title, width, height, viewers, freshness, lease, activity]
  properties: &state
    name: {type: string}
    instance: &instance {type: string, description: "Tells two relays' screens of one name apart."}
    title: {type: string, description: "As its VNC server gives it."}
    curtain: {type: boolean, description: "The picture is hidden from the caller. `title` is then empty, and `changed_at` stands still."}
    edge: {type: boolean, description: "The screen is another relay's. It can only be watched here, and its history is there."}
    width: {type: integer, description: "In pixels. 0 before the first picture."}
    height: {type: integer}
    viewers: {type: integer, description: "How many are connected."}
    freshness: {$ref: "#/components/schemas/Freshness"}
    lease: {$ref: "#/components/schemas/Lease"}
    desktop: {$ref: "#/components/schemas/Desktop"}
    help: {$ref: "#/components/schemas/Help"}
    run: {$ref: "#/components/schemas/Run"}
    activity: {$ref: "#/components/schemas/Marks"}
    template: {type: string}
    profile: {type: string, description: "The saved browser profile that it uses."}
    created_at: &time {type: string, format: date-time}
    expires_at: {<<: *time, description: "When its `ttl` ends, if it has one."}

Freshness:
  type: object
  description: Whether the picture can be trusted.
  required: [state, confirmed_at, changed_at]
  properties:
    state: {type: string, enum: [live, stale, offline], description: "It is stale when it is 1.75 s old."}
    confirmed_at: {type: [string, "null"], format: date-time, description: "When it was last known to be current. Null if never."}
    changed_at: {type: [string, "null"], format: date-time, description: "When it last changed. Null if never."}
    error: {type: string, description: "Why it is not live, if that is known."}

Lease:
  type: object
  description: Who controls a screen.
  required: [holder, since, reason, epoch, viewer_hash, settling]
  properties:
    holder: {type: string, enum: [agent, human]}
    since: {type: number, format: double, description: "In seconds of Unix time."}
    reason: {type: string, description: "The takeover's or, while the bot holds control, that of its request for help."}
    epoch: &epoch {type: integer, format: int64, minimum: 0, description: "The lease's number, which rises at every change of control."}
    viewer_hash: {type: [string, "null"], description: "Stands for the holder. Compare it with that of `getIdentity`."}
    name: {type: string, description: "That of the holder's token."}
    private: {type: boolean, description: "Other viewers see a curtain."}
    damage: {type: string, description: "Why the lease file cannot be used. The bot is locked out meanwhile."}
    settling: {type: boolean, description: "Something that the bot sent may still land."}

Desktop:
  type: object
  description: The desktop of a screen that has no source.
  required: [state, backend]
  properties:
    state: {type: string, enum: [unknown, "off", not_installed, refused, installing, starting, running, stopping]}
    backend: {type: string, description: "Where it runs, or would."}
    isolated: {type: boolean, description: "That is apart from other screens' files and processes: under bubblewrap, or in a pod."}
    code: {$ref: "#/components/schemas/ErrorCode"}
    message: {type: string, description: "Why it does not run, or what it lacks."}
    display: {type: string, description: "Its X display."}
    install: {type: string, description: "The shell line that installs what is missing."}
    can_install: {type: boolean, description: "That line needs no password, so `installDesktop` can run it."}

Run:
  type: object
  description: The bot's latest stretch of work.
  required: [id, acted_at]
  properties:
    id: {type: string}
    acted_at: *time

Marks:
  type: object
  description: The verdicts that call for a person's attention.
  required: [stuck, blank]
  properties: &marks
    stuck: {type: boolean, description: "The bot's actions lead nowhere."}
    stuck_reason: &stuckReason {type: string, enum: [no_effect, cycle], description: "They change nothing, or lead through the same few pictures."}
    blank: {type: boolean, description: "The screen has had one colour for 3 s."}

Profiles:
  type: object
  required: [profiles]
  properties:
    profiles: {type: array, items: {$ref: "#/components/schemas/Profile"}}

Profile:
  type: object
  description: A saved browser profile, with its cookies and logins.
  required: [name, created_at, used_at]
  properties:
    name: {type: string}
    screen: {type: string, description: "The screen that uses it now."}
    created_at: {type: [string, "null"], format: date-time}
    used_at: {type: [string, "null"], format: date-time, description: "When a screen was last created with it."}

# The data of server-sent events

StateEvent:
  type: object
  required: [screen, name, instance, title, width, height, viewers, freshness, lease, activity]
  properties: {screen: {type: string}, <<: *state}

ActivityEvent:
  type: object
  required: [instance, screen, stuck, blank]
  properties: {instance: *instance, screen: {type: string}, <<: *marks}

GoneEvent:
  type: object
  required: [instance, screen]
  properties: {instance: *instance, screen: {type: string}}

HeartbeatEvent:
  type: object
  required: [instance, screen, time]
  properties: {instance: *instance, screen: {type: string, description: "Empty on the stream of all screens."}, time: *time}

# Tokens

Role:
  type: string
  enum: [watch, control, agent, admin, metrics, guest]
  description: |
    `watch` sees and records. `control` also takes over and manages desktops. `agent` is the bot's. `admin` manages screens, tokens
    and saved profiles, and neither takes over nor acts. `metrics` scrapes. The relay itself issues `guest`, for one request for help
    or one takeover.

NewToken:
  type: object
  additionalProperties: false
  required: [role]
  properties:
    role: {type: string, enum: [watch, control, agent, admin, metrics], description: "Any `Role` but `guest`."}
    screen: {type: string, minLength: 1, description: "The only screen that it is for, which must exist. Without this it is for all."}
    name: {type: string, description: "Whose it is, as viewers and the journal show it."}
    ttl: {type: string, minLength: 1, examples: [15m], description: "How long it lasts. By default `30d`."}

Renewal:
  type: object
  additionalProperties: false
  properties:
    ttl: {type: string, minLength: 1, examples: [15m], description: "From now. By default the one that the token was made with."}

IssuedToken:
  type: object
  required: [id, token, url, expires_at]
  properties:
    id: &tokenID {type: string, description: "Names the token, to renew or void it. It is no secret."}
    token: {type: string}
    url: {type: string, description: "Opens the viewer with the token. Empty unless the role is `watch` or `control`."}
    expires_at: *time

Tokens:
  type: object
  required: [tokens]
  properties:
    tokens: {type: array, items: {$ref: "#/components/schemas/Token"}, description: "Oldest first."}

Token:
  type: object
  required: [id, role, screen, name, vnc, created_at, expires_at]
  properties:
    id: *tokenID
    role: {$ref: "#/components/schemas/Role"}
    screen: &tokenScreen {type: string, description: "The only screen that it is for. Empty if it is for all."}
    name: &tokenName {type: string, description: "Whose it is."}
    vnc: {type: boolean, description: "It is a VNC password."}
    created_at: *time
    expires_at: {<<: *time, description: "Of the renewal that lasts longest."}

Identity:
  type: object
  required: [id, instance, role, name, screen, viewer_hash, expires_at]
  properties:
    id: *tokenID
    instance: *instance
    role: {$ref: "#/components/schemas/Role"}
    name: *tokenName
    screen: *tokenScreen
    viewer_hash: &viewerHash {type: string, description: "The lease has this while the caller holds control."}
    expires_at: *time

Caller:
  type: object
  additionalProperties: false
  properties:
    viewer: &viewer
      type: string
      description: Tells apart the tabs or programs that share a token, in up to 256 bytes. A guest needs one that nobody can guess.

Ticket:
  type: object
  required: [ticket, viewer_hash]
  properties: {ticket: {type: string}, viewer_hash: *viewerHash}

Extend:
  type: object
  additionalProperties: false
  properties:
    viewer: *viewer
    epoch: {<<: *epoch, description: "Of a takeover that passes to this viewer. That needs the role control, and is refused once control has changed hands."}

Extension:
  type: object
  required: [role, viewer_hash, expires_at, expires_in]
  properties:
    role: {$ref: "#/components/schemas/Role"}
    viewer_hash: *viewerHash
    expires_at: {type: string, format: date-time}
    expires_in: {type: number, description: "Seconds, for a caller whose clock may be wrong."}

ResumeToken:
  type: object
  required: [token]
  properties: {token: {type: string}}

# Control

Takeover:
  type: object
  additionalProperties: false
  properties:
    viewer: *viewer
    reason: {type: string, description: "Shown to viewers and to the bot."}
    private: {type: boolean, description: "Other viewers see a curtain. A guest's takeover is private by default."}

Override:
  type: object
  additionalProperties: false
  properties: &override
    force: {type: boolean, description: "The call may end someone else's takeover."}
    epoch: {<<: *epoch, description: "Of the only takeover that the call may end."}

Handback:
  type: object
  additionalProperties: false
  properties:
    <<: *override
    viewer: *viewer
    outcome: {type: string, enum: [done, declined], description: "The answer to a request for help. By default `done`. `declined` needs no takeover."}
    note: {type: string, description: "For the bot, in up to 2,000 bytes. The journal keeps it, so it is no place for a password."}
    help_id: {type: string, description: "Of the request that is answered. By default whichever stands."}

# Help

HelpRequest:
  type: object
  additionalProperties: false
  required: [reason]
  properties:
    reason: {type: string, description: "What the person should do, in up to 2,000 bytes."}

Help:
  type: object
  description: The bot's standing request for a person.
  required: [id, reason, asked_at]
  properties:
    id: {type: string}
    reason: {type: string}
    asked_at: *time
    url: {type: string, description: "The help link. Only the answer of `askForHelp` has it."}

HelpWait:
  type: object
  additionalProperties: false
  properties:
    id: {type: string, description: "Of the request to wait for. By default the latest."}
    timeout: {type: number, minimum: 0, maximum: 3600, description: "In seconds, 30 by default."}

HelpResult:
  type: object
  required: [id, outcome, note]
  properties:
    id: {type: string}
    outcome: &helpOutcome
      type: string
      enum: [pending, done, declined, dismissed]
      description: A request is `pending` until it ends, and `dismissed` if it ends without a person's answer.
    note: {type: string, description: "What the person wrote."}
    url: {type: string, description: "The help link, while nobody has taken over."}

# The bot's actions

Batch:
  type: object
  description: Actions to do in order, with at most 10 pictures among them.
  additionalProperties: false
  required: [actions]
  properties: &batch
    actions: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Action"}}
    epoch: &expectedEpoch {<<: *epoch, description: "That of the bot's last capture. The call is refused under any other."}
    run: {type: string, description: "Names the stretch of work that these actions belong to."}
    width: {type: integer, minimum: 0, description: "Coordinates and pictures are those of a capture in a box of this width. 0 sets no bound."}
    height: {type: integer, minimum: 0, description: "Of that box."}

VendorBatch:
  type: object
  description: Actions as a vendor's computer-use model wrote them.
  additionalProperties: false
  required: [dialect, actions]
  properties:
    <<: *batch
    dialect: {type: string, enum: [anthropic, openai, gemini]}
    actions: {type: array, maxItems: 1000, items: {type: object, additionalProperties: true}}
    confirmed: {type: boolean, description: "A person has agreed to the actions that the vendor marked as needing that."}

Action:
  type: object
  description: One thing that the bot does. A field that the action does not take is refused.
  additionalProperties: false
  required: [action]
  properties:
    action:
      type: string
      enum: [screenshot, zoom, cursor_position, wait, mouse_move, left_mouse_down, left_mouse_up, left_click, middle_click, right_click,
        double_click, triple_click, left_click_drag, scroll, key, hold_key, key_down, key_up, type, open_browser, open_url]
    coordinate:
      <<: &point {type: array, items: {type: number}, minItems: 2, maxItems: 2}
      description: "`[x, y]`. `mouse_move` and `left_click_drag` need it. Without it, buttons and `scroll` act where the pointer is."
    start_coordinate: {<<: *point, description: "Where `left_click_drag` begins."}
    via: {type: array, maxItems: 500, items: *point, description: "Points that `left_click_drag` passes through."}
    text:
      type: string
      description: For `type`, any text. For the keys' actions, xdotool's names, as in `ctrl+l Return`. For a click, drag or `scroll`, keys to hold.
    repeat: {type: integer, description: "How many times `key` presses. By default once."}
    scroll_direction: {type: string, enum: [up, down, left, right], description: "`scroll` needs it."}
    scroll_amount: {type: integer, maximum: 100, description: "Notches of the wheel, 3 by default."}
    duration:
      type: number
      minimum: 0
      maximum: 100
      description: Seconds of `wait`, `hold_key` or a drag. For `screenshot` and `zoom`, the longest to wait for the last action's result.
    region: {type: array, items: {type: number}, minItems: 4, maxItems: 4, description: "`[left, top, right, bottom]`, which `zoom` needs."}
    url: {type: string, description: "The address that `open_url` shows in the browser."}

Outcome:
  type: object
  required: [epoch, results]
  properties:
    epoch: *epoch
    results: {type: array, items: {$ref: "#/components/schemas/Result"}, description: "One for each action."}

Result:
  type: object
  description: What one action found. One that takes a picture has `png`, `width`, `height`, `capture` and `changed`.
  required: [action]
  properties:
    action: {type: string}
    png: {type: string, contentEncoding: base64, contentMediaType: image/png}
    width: {type: integer}
    height: {type: integer}
    capture: {type: string, description: "The picture's id, for asking what has changed since."}
    changed: {type: boolean, description: "Whether the screen changed after the action before."}
    coordinate: {type: array, items: {type: integer}, description: "The pointer's `[x, y]`, for `cursor_position`."}
    url: {type: string, description: "Of the page that the browser shows."}

Wait:
  type: object
  additionalProperties: false
  properties:
    until: {type: string, enum: [settled, changed], description: "By default `settled`."}
    timeout: {type: number, maximum: 120, description: "In seconds, 10 by default."}
    quiet: {type: number, description: "The seconds without a change that count as settled, 0.5 by default."}
    since: {type: string, description: "A capture's id, or `last`, to compare with. By default the screen as it is now."}
    animations: {type: boolean, description: "Spinners and clocks count as changes too."}
    epoch: *expectedEpoch

Changes:
  type: object
  required: [width, height, regions, ignored]
  properties: &changes
    width: {type: integer, description: "Of the screen, in whose pixels the regions are."}
    height: {type: integer}
    regions: {type: array, items: {$ref: "#/components/schemas/Region"}, description: "At most 32, largest first."}
    ignored: &ignored {type: array, items: {$ref: "#/components/schemas/Region"}, description: "Where carets, clocks and spinners are."}

WaitOutcome:
  type: object
  required: [outcome, waited_seconds, width, height, regions, ignored]
  properties:
    <<: *changes
    outcome: {type: string, enum: [settled, changed, timeout]}
    waited_seconds: {type: number}

Region:
  type: object
  required: [x, "y", width, height]
  properties: {x: {type: integer}, "y": {type: integer}, width: {type: integer}, height: {type: integer}}

BrowserVersion:
  type: object
  required: [Browser, Protocol-Version, User-Agent, V8-Version, webSocketDebuggerUrl]
  properties:
    Browser: {type: string}
    Protocol-Version: {type: string}
    User-Agent: {type: string}
    V8-Version: {type: string}
    webSocketDebuggerUrl: {type: string, description: "The address of `connectDevTools`."}

# Analytics and history

Analytics:
  type: object
  required: [stuck, blank, idle_seconds, changing, changes_per_second, content, scrolling, ignored, actions, step_seconds, timeline]
  properties:
    <<: *marks
    paused: &paused {type: string, enum: [takeover, unreachable], description: "Why nothing is analysed. Verdicts and rates are then zero."}
    idle_seconds: {type: number, description: "Since the last real change or hand-back."}
    changing: {type: number, description: "The share of the screen that changes between looks."}
    changes_per_second: {type: number}
    content: {$ref: "#/components/schemas/Content"}
    scrolling: {type: boolean, description: "There was a scroll in the last 1.5 s."}
    ignored: *ignored
    actions: {$ref: "#/components/schemas/Effects"}
    step_seconds: {type: number, description: "How long each step of the timeline lasts."}
    timeline: {type: array, items: {$ref: "#/components/schemas/Step"}, description: "The last 5 minutes, oldest first."}

Content:
  type: object
  description: An amount of change, divided by what changed.
  required: [text, photo, motion, scroll]
  properties: {text: {type: number}, photo: {type: number}, motion: {type: number}, scroll: {type: number}}

Effects:
  type: object
  description: The bot's actions, counted by what they did to the picture.
  required: [changed, none, repeated]
  properties: {changed: {type: integer}, none: {type: integer}, repeated: {type: integer}}

Step:
  type: object
  description: A stretch of the timeline. Zeros are left out.
  required: [start]
  properties:
    start: *time
    changing: {$ref: "#/components/schemas/Content"}
    changes: {type: integer}
    actions: {type: integer}
    stuck: {type: boolean}
    blank: {type: boolean}
    paused: *paused

History:
  type: object
  required: [events, next]
  properties:
    events: {type: array, items: {$ref: "#/components/schemas/Event"}, description: "Oldest first. A page without any is the end."}
    next: {type: integer, format: int64, description: "The `after` of the next page. For the page before, pass the first event's `seq` as `before`."}

Event:
  type: object
  description: One entry of a screen's journal. Empty fields are left out.
  required: [seq, time, type, screen]
  properties:
    seq: {type: integer, format: int64, description: "Rises from 1, and may skip numbers."}
    time: *time
    type:
      type: string
      enum: [control.taken, control.made_private, control.locked_out, control.returned, control.unseen, control.unattended,
        help.requested, help.renewed, help.ended, action, navigation, download, activity.stuck, activity.resumed,
        screen.created, screen.deleted, screen.stale, screen.live, desktop.started, desktop.stopped]
    screen: {type: string}
    id: {type: string, description: "Of a request for help."}
    reason: {type: string, description: "Of a request for help, or of a takeover."}
    outcome: *helpOutcome
    note: {type: string, description: "What the person who answered wrote."}
    epoch: *epoch
    name: {type: string, description: "That of the holder's token, or of a file that was downloaded, put or deleted."}
    viewer_hash: {type: string, description: "Stands for the holder."}
    private: {type: boolean}
    since: {<<: *time, description: "When the takeover, lockout or action began."}
    damage: {type: string, description: "Why the lease file could not be used."}
    held_seconds: {type: number}
    gone_seconds: {type: number, description: "Since the holder was last at the screen."}
    how: {type: string, enum: [handed_back, lease_damaged, external, forced, displaced, desktop_stopped], description: "How a takeover ended."}
    by_name: {type: string, description: "Who ended another's takeover."}
    by_viewer_hash: {type: string}
    action: {type: string, description: "What the bot did. It ended at `time`."}
    via: {type: string, enum: [http, mcp, devtools], description: "How the action came."}
    coordinate: {type: array, items: {type: integer}, description: "x and y, in the screen's own pixels."}
    start_coordinate: {type: array, items: {type: integer}, description: "Where a drag began."}
    keys: {type: string, description: "A key or chord. One that types text is kept only with `history_text`."}
    length: {type: integer, description: "Of typed text, in characters."}
    text: {type: string, description: "What was typed. Only with the setting `history_text`."}
    run: {type: string, description: "The run that the action belongs to."}
    error: {type: string, description: "Why the action failed, as `CODE: message`."}
    url: {type: string, description: "Of a navigation or an `open_url`, without credentials, query or fragment."}
    title: {type: string, description: "Of the page."}
    size: {type: integer, format: int64, description: "Of a download, in bytes."}
    stuck_reason: *stuckReason
    cause: {type: string, description: "Why a screen became stale or was deleted, or a desktop stopped."}

Recordings:
  type: object
  required: [recordings]
  properties: {recordings: {type: array, items: {$ref: "#/components/schemas/Recording"}, description: "Oldest first."}}

Recording:
  type: object
  required: [name, start, end, bytes]
  properties:
    name: {type: string}
    start: *time
    end: *time
    bytes: {type: integer, format: int64}

Timeline:
  type: object
  required: [start, end, now, recording, recorded, takeovers, activity, actions]
  properties:
    start: {<<: *time, description: "Of the range that the buckets divide evenly."}
    end: {<<: *time, description: "Of that range."}
    first: {<<: *time, description: "The oldest moment in the journal or the recordings. Left out if both are empty."}
    last: {<<: *time, description: "The newest such moment."}
    now: {<<: *time, description: "By the relay's clock."}
    recording: {type: boolean, description: "The screen is set to record."}
    recorded: {type: array, items: {$ref: "#/components/schemas/Span"}, description: "Where `getFrame` has a picture."}
    takeovers: {type: array, items: {$ref: "#/components/schemas/HeldSpan"}}
    activity: {type: array, items: {type: integer, minimum: 0, maximum: 100}, description: "For each bucket, how much the picture changed."}
    actions: {type: array, items: {type: integer}, description: "For each bucket, the number of the bot's actions."}

HeldSpan:
  type: object
  description: One takeover, or a time for which a damaged lease locked the bot out. It includes both its ends.
  required: [start, end]
  properties:
    start: *time
    end: *time
    name: {type: string, description: "Of who took over."}
    reason: {type: string}
    damage: {type: string, description: "What was wrong with the lease."}

Span:
  type: object
  description: It includes both its ends.
  required: [start, end]
  properties:
    start: *time
    end: *time

# Files

Folder:
  type: object
  required: [files, path]
  properties:
    files: {type: array, items: {$ref: "#/components/schemas/File"}, description: "The whole files, newest first."}
    downloading: {type: integer, description: "How many others are still being written."}
    path: {type: string, description: "Where the desktop's programs find the folder."}

File:
  type: object
  required: [name, size, modified]
  properties:
    name: {type: string}
    size: {type: integer, format: int64, description: "In bytes."}
    modified: *time
    private: {type: boolean, description: "It is erased when the takeover ends."}

FileChange:
  type: object
  additionalProperties: false
  required: [keep]
  properties: {keep: {type: boolean}}

# The rest

InstallLog:
  type: object
  required: [log]
  properties: {log: {type: string, description: "At most the last 64 KiB."}}

Health:
  type: object
  required: [status]
  properties: {status: {type: string, enum: [ok]}}
