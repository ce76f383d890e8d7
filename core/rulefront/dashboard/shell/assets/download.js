// Clicks the hidden button that holds a file just made, once, as soon as Streamlit has drawn it.
(function start(key) {
  const button = document.querySelector(`.st-key-${key} button`);
  if (window[key]) return;
  if (!button) return setTimeout(start, 50, key);
  window[key] = true;
  button.click();
})("KEY");
