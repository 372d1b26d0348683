// Checks each answer's arithmetic again with checker.js, and says so on the page.
(function () {
  "use strict";

  function check(article) {
    try {
      const payload = JSON.parse(article.dataset.payload);
      // The figure that the reader sees is checked too, as one more statement of the result.
      const exact = article.querySelector(".exact");
      if (exact) payload.results.push({ ...payload.results[0], value: exact.textContent.trim() });
      return checkArithmetic(payload);
    } catch (error) {
      return { outcome: "failed", detail: "The record of the run is malformed." };
    }
  }

  const counts = { passed: 0, failed: 0, "not run": 0 };
  for (const article of document.querySelectorAll("article")) {
    const row = article.querySelector(".browser");
    if (!row || !article.dataset.payload) {
      counts["not run"] += 1;
      continue;
    }
    const { outcome, detail } = check(article);
    counts[outcome] += 1;
    article.dataset.verified = outcome;
    const badge = row.querySelector(".badge");
    badge.textContent = outcome;
    badge.className = `badge ${outcome.replace(" ", "-")}`;
    row.lastElementChild.textContent = detail;
  }

  const verdict = document.getElementById("verdict");
  const parts = Object.entries(counts).filter(([, count]) => count).map(([name, count]) => `${count} ${name}`);
  verdict.className = counts.failed ? "failed" : counts.passed ? "passed" : "not-run";
  verdict.textContent = `Arithmetic checked again in this browser: ${parts.join(", ") || "nothing to check"}.`;
})();
