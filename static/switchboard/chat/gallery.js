// Photos in the thread. Each is fetched with the conversation's credential, and shown from a blob: URL.
import { byId, element, given, word } from "./page.js";

const viewer = byId("viewer");
viewer.onclick = () => viewer.close();

export class Gallery {
  #urls = new Map();

  constructor(admission) {
    this.admission = admission;
  }

  // What this page uploaded need not be fetched.
  remember(id, url) {
    this.#urls.set(id, url);
  }

  async request(id, method = "GET") {
    const headers = { Authorization: await this.admission.authorization() };
    return fetch(`${given.photosUrl}${id}/`, { method, headers });
  }

  show(photos) {
    return element("div", "photos", ...photos.map((photo, index) => this.#thumbnail(photo, index + 1)));
  }

  #thumbnail({ id, width, height }, number) {
    const button = element("button", "");
    button.style.setProperty("--shape", Math.min(2, Math.max(0.8, width / height)));
    const load = async () => {
      button.ariaLabel = word("photo.open", { number });
      try {
        const src = await this.#urlOf(id);
        button.replaceChildren(Object.assign(new Image(), { src, alt: "" }));
        button.onclick = () => {
          viewer.querySelector("img").src = src;
          viewer.showModal();
        };
      } catch {
        Object.assign(button, { ariaLabel: null, textContent: word("photo.missing"), onclick: load });
      }
    };
    load();
    return button;
  }

  async #urlOf(id) {
    if (!this.#urls.has(id)) {
      const response = await this.request(id);
      if (!response.ok) throw new Error(response.statusText);
      this.remember(id, URL.createObjectURL(await response.blob()));
    }
    return this.#urls.get(id);
  }
}
