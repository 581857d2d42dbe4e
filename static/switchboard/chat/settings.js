for (const button of document.querySelectorAll("[data-copied]")) {
  const label = button.textContent;
  button.onclick = async () => {
    const sample = button.previousElementSibling;
    getSelection().selectAllChildren(sample); // If the browser refuses, it is ready to copy by hand.
    await navigator.clipboard?.writeText(sample.textContent).then(() => {
      button.textContent = button.dataset.copied;
      setTimeout(() => (button.textContent = label), 2000);
    }, console.warn);
  };
}
