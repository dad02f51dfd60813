// Whether a page is in a frame, and on whose terms.

export const query = new URLSearchParams(location.search);

export const framed = parent !== window;

/** A screen's page is embedded when another's page frames it. The wall marks those that it frames, or leads to within a frame. */
export const embedded = framed && "embeddable" in document.documentElement.dataset && !query.has("bare") && !query.has("wall");
