const TIMEOUT_MS = 10_000;

async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  } catch {
    throw new Error("The dashboard’s server did not answer.");
  }
  if (response.ok) return response.json();
  const { error, ...details } = await response.json().catch(() => ({ error: "The dashboard’s server had a fault." }));
  throw Object.assign(new Error(error), { ...details, status: response.status });
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);

export const post = (path, body = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
