# Every code of an error. An operation can answer those that its x-errors names, and those whose `with` has one of its traits:
#
#   token, screen, body   it needs a token; it names a screen; it takes JSON
#   change                it names a screen and is no GET
#   agent, guest          that role may call it
#   any other             its x-errors names the trait

- {code: bad_request, status: 400, with: [token], means: "A parameter or the body is wrong, or has an unknown field."}
- {code: no_such_template, status: 400, means: "The settings file has no such template."}

- {code: token_missing, status: 401, with: [token], header: WWW-Authenticate, means: "No token was sent."}
- {code: token_invalid, status: 401, with: [token], header: WWW-Authenticate, means: "The token is malformed, or was signed with another key."}
- {code: token_revoked, status: 401, with: [token], header: WWW-Authenticate, means: "The token was voided, or its screen was deleted."}
- {code: token_expired, status: 401, with: [token], header: WWW-Authenticate, means: "The token has expired."}
- {code: ticket_invalid, status: 401, header: WWW-Authenticate, means: "The ticket is unknown, used, or older than 30 s."}
- {code: help_ended, status: 401, with: [guest], header: WWW-Authenticate, means: "The request or takeover that this guest's token was for has ended."}

- {code: forbidden, status: 403, with: [token], means: "The token's role may not do this."}
- {code: wrong_screen, status: 403, with: [screen], means: "The token is for another screen."}
- {code: help_taken, status: 403, with: [guest], means: "Another viewer has taken over with this help link."}
- {code: edge, status: 403, with: [screen, agent], means: "This relay is an edge, where people can only watch. Call its origin."}
- {code: foreign_host, status: 403, with: [token, guarded], means: "The relay does not answer to the name in `Host`."}
- {code: foreign_origin, status: 403, with: [token, guarded], means: "Pages from this `Origin` may not use the relay."}

- {code: not_found, status: 404, means: "There is no such route."}
- {code: no_such_screen, status: 404, with: [screen], means: "There is no such screen."}
- {code: no_such_profile, status: 404, means: "There is no such saved profile."}
- {code: no_such_token, status: 404, means: "There is no such token in force."}
- {code: no_such_capture, status: 404, means: "The capture is not among the screen's last 16."}
- {code: no_such_request, status: 404, means: "There is no such request for help."}
- {code: no_such_file, status: 404, means: "The folder has no such whole, ordinary file, or the screen no such recording."}
- {code: not_recorded, status: 404, means: "No picture was recorded then: a gap, a takeover, a stale spell or the future. The message says which."}
- {code: wrong_method, status: 405, means: "The route takes other methods, which `Allow` lists."}

- {code: screen_exists, status: 409, means: "A screen, or the files of one, has this name."}
- {code: profile_in_use, status: 409, means: "A screen is using the profile, or it is being deleted."}
- {code: not_created, status: 409, means: "The screen comes from the settings or the command line."}
- {code: not_managed, status: 409, means: "The screen has a source, and no desktop of its own."}
- {code: not_holder, status: 409, with: [folder], means: "The caller does not hold control."}
- {code: stale_epoch, status: 409, means: "Control has changed hands since the `epoch` named, or during the call."}
- {code: capture_required, status: 409, means: "A person has had control since the last capture. Capture before acting."}
- {code: confirmation_required, status: 409, means: "The vendor marked an action as needing a person's consent. Nothing was done."}
- {code: no_browser, status: 409, with: [browser], means: "The screen has no browser that the relay can start or reach."}
- {code: dialog_open, status: 409, with: [browser], means: "A tab shows a dialog."}
- {code: tab_stuck, status: 409, with: [browser], means: "A tab has not answered for 20 s."}
- {code: page_outdated, status: 409, means: "The page is from another version of the relay."}

- {code: screen_deleted, status: 410, means: "The screen that `created` names has been deleted."}

- {code: too_large, status: 413, with: [body], means: "The body, or the video that is asked for, is over the limit."}
- {code: key_reused, status: 422, means: "This `Idempotency-Key` made a screen from another body."}
- {code: cannot_type, status: 422, means: "The screen's keyboard cannot type this."}
- {code: unsupported, status: 422, means: "The screen's VNC server cannot do this."}
- {code: load_failed, status: 422, means: "The page did not load."}
- {code: human_has_control, status: 423, with: [fence, folder], means: "A human holds control, or did during the call."}
- {code: websocket_required, status: 426, header: Upgrade, means: "The request was no WebSocket upgrade."}
- {code: too_many_tickets, status: 429, means: "Too many tickets are unused."}
- {code: too_many_tokens, status: 429, means: "10,000 tokens are in force. Void some."}
- {code: too_many_waits, status: 429, means: "The screen already serves 16 waits."}

- {code: lease_not_stored, status: 500, means: "The change of control could not be stored, as on a full disk. Nothing has changed."}
- {code: internal, status: 500, with: [token], means: "A fault of the relay or its machine."}
- {code: cannot_isolate, status: 501, with: [desktop], means: "The screen cannot be kept apart from others here, and its settings ask for that."}

- {code: host_full, status: 503, with: [desktop], header: Retry-After, means: "There is no room now for another screen, for a screen's new pod, or to store a token. Try again."}
- {code: busy, status: 503, with: [token], means: "The relay is short of memory or connections. Try again."}
- {code: too_many_viewers, status: 503, means: "The relay has its limit of viewers or event streams."}
- {code: unhealthy, status: 503, means: "The relay cannot work, as when its state directory is gone."}
- {code: screen_unreachable, status: 503, with: [change, fence, folder], means: "The screen is not live, or is no longer served."}
- {code: not_cleared, status: 503, with: [fence, folder], means: "What a takeover left behind could not yet be cleared away."}
- {code: not_erased, status: 503, means: "It is not yet erased. The relay keeps trying."}
- {code: files_failed, status: 503, with: [folder], means: "The screen's folder cannot be used."}
- {code: browser_failed, status: 503, with: [browser], means: "The browser did not start, or cannot be reached."}
- {code: screen_off, status: 503, with: [desktop], means: "The desktop is not running."}
- {code: idle_stopped, status: 503, with: [desktop], means: "The desktop was stopped as idle."}
- {code: crashed, status: 503, with: [desktop], means: "The desktop's X server died."}
- {code: not_installed, status: 503, with: [desktop], means: "The desktop's programs are not installed."}
- {code: install_failed, status: 503, with: [desktop], means: "Installing them failed."}
- {code: low_memory, status: 503, with: [desktop], means: "Too little memory is free to start a desktop."}
- {code: bad_placement, status: 503, with: [desktop], means: "The settings give the desktop no place to run."}
- {code: sandbox_failed, status: 503, with: [desktop], means: "The desktop's sandbox does not answer."}
- {code: start_failed, status: 503, with: [desktop], means: "The desktop did not start."}
- {code: stop_failed, status: 503, means: "The desktop did not stop."}
- {code: disk_full, status: 507, means: "The file would leave less than 64 MiB of the disk free, or a video less than 256 MiB."}
