// The login link has its token after the #, which reaches no server's or proxy's log.
function logInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  document.getElementById("token").value = token;
  document.forms[0].submit();
}

addEventListener("hashchange", logInFromLink);
logInFromLink();
