// Files dropped anywhere on the page, or picked with a file input.

/** While files hover over the page, the body has the class `dropping`. */
export function onFiles(input, receive) {
  const hover = (on) => document.body.classList.toggle("dropping", on);
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");

  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hover(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || hover(false));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    hover(false);
    receive([...event.dataTransfer.files]);
  });
  const takePicked = () => {
    if (input.files.length) receive([...input.files]);
    input.value = "";
  };
  input.addEventListener("change", takePicked);
  takePicked(); // They may have been picked before this script had loaded.
}
