// Requests to the server. Paths are relative, so that they follow the base element's root path.

/** A refusal by the server, or with status 0 a request that got no usable answer. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Tells of 'signedout', when the server no longer accepts the session. */
export const sessionEvents = new EventTarget();

export function signedOut() {
  sessionEvents.dispatchEvent(new Event('signedout'));
}

export function get(path, signal) {
  return request(path, { signal });
}

export async function post(path, body = {}) {
  // The token is read afresh, since another tab may have signed in again.
  const { csrfToken } = await get('session');
  return request(path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'X-CSRF-Token': csrfToken ?? '' },
    body: JSON.stringify(body),
  });
}

/** Returns a successful response with its body unread, or throws an ApiError. */
export async function open(path, options) {
  let response;
  try {
    response = await fetch(`api/v1/${path}`, { cache: 'no-store', ...options });
  } catch {
    throw new ApiError(0, 'The server did not answer.');
  }
  if (response.ok) return response;
  if (response.status === 401 && path !== 'login') signedOut();
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error ?? `The server answered with status ${response.status}.`);
}

async function request(path, options) {
  const response = await open(path, options);
  try {
    const text = await response.text();
    return text ? JSON.parse(text) : null;
  } catch {
    // It was cut short, or a proxy answered with a page of its own.
    throw new ApiError(0, 'The answer could not be read.');
  }
}

/** The path of a Rollout, for both its page and the API. */
export function rolloutPath({ namespace, name }) {
  return `rollouts/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;
}
