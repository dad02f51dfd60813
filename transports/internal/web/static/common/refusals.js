// What a person is told when the relay refuses a page for good.

/**
 * @typedef {object} Words
 * @property {string} heading
 * @property {string} [detail] for those who cannot act on the relay's own message
 * @property {boolean} [final] another token would not mend it
 * @property {boolean} [hides] the last picture must not stay in view
 */

/** @type {Record<string, Words | undefined>} by the refusal's code */
export const refusalWords = {
  screen_deleted: { heading: "This screen was deleted", detail: "It will not come back.", final: true },
  no_such_screen: { heading: "No such screen", final: true },
  help_ended: { heading: "This link has ended", final: true, hides: true },
  help_taken: { heading: "Someone is helping", final: true, hides: true },
  token_expired: { heading: "Access has expired", detail: "The token for this screen has run out." },
  token_revoked: { heading: "Access was withdrawn", detail: "The token for this screen was voided." },
  wrong_screen: { heading: "This token is for another screen" },
  forbidden: { heading: "This token is not for watching", detail: "A screen is shown to a token of role watch or control." },
};
