// A reader who comes from the search page wants to see the words found, even after a prediction.
"use strict";

function openFoldsWithMatches() {
  for (const fold of document.querySelectorAll("details.answer:has(.highlighted)")) {
    fold.open = true;
  }
}

addEventListener("load", () => setTimeout(openFoldsWithMatches, 50)); // Sphinx marks them late
