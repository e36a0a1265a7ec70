// The visitor's token, which this browser keeps. It leaves only in an Authorization header.
const KEY = "farkle.token";
const VERSION = 1;

export function keptToken() {
  try {
    return JSON.parse(localStorage.getItem(KEY)).token;
  } catch {
    return null;
  }
}

export function keepToken(token) {
  localStorage.setItem(KEY, JSON.stringify({ version: VERSION, token }));
}

export function forgetToken() {
  localStorage.removeItem(KEY);
}

export function onTokenChangedElsewhere(listener) {
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && listener());
}

export function authorization(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

// The token in what was pasted: connect.py's file, the API's reply, a header or a shell's line. Null if none.
export function tokenIn(pasted) {
  const text = pasted.replace(/\p{Cf}/gu, "").trim();
  const owners = text.replace(/[\r\n]/g, "").match(/owner_[0-9a-f]{16}\.[\w-]{43}/);
  if (owners) return owners[0];
  // The admin's may be any text.
  const unquoted = (words) => words.replace(/^["'`“”‘’\s]+|["'`“”‘’\s]+$/g, "");
  const lead = /^(?:(?:authorization:\s*)?bearer\s+|(?:export\s+)?(?:farkle_admin_)?token\s*[=:]|--token\s+)/i;
  const token = unquoted(unquoted(text).replace(lead, ""));
  return /^[ -~]+$/.test(token) ? token : null;
}
