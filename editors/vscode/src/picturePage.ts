export interface PicturePage {
  name: string;
  /** From the server or from Graphviz, which have escaped every label. */
  svg: string;
  /** The only origin from which the page may load its script and stylesheet. */
  assetSource: string;
  script: string;
  stylesheet: string;
}

/** The HTML of a picture panel. Its policy forbids inline code and all other loading. */
export function picturePage({ name, svg, assetSource, script, stylesheet }: PicturePage): string {
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src ${assetSource}; style-src ${assetSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${escapeHtml(policy)}">
<link rel="stylesheet" href="${escapeHtml(stylesheet)}">
<title>${escapeHtml(name)}</title>
</head>
<body>
<header>
<h1>${escapeHtml(name)}</h1>
<button id="zoom-out" aria-label="Zoom out">−</button>
<button id="zoom-in" aria-label="Zoom in">+</button>
<button id="fit">Fit</button>
</header>
<main>${svg}</main>
<footer role="status"></footer>
<script src="${escapeHtml(script)}"></script>
</body>
</html>`;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
