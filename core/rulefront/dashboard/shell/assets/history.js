// The address mirrors every choice. Only a change of page should be a step for the Back button.
if (!history.keepsToPages) {
  const push = history.pushState.bind(history);
  history.keepsToPages = true;
  history.pushState = (state, title, url) =>
    new URL(url, location.href).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
}
