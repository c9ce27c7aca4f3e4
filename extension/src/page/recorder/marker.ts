// Shows the user that this tab is being recorded.

const STYLE = `:host { all: initial }
div { position: fixed; inset: 0; z-index: 2147483647; border: 3px solid #d92d20; pointer-events: none }
span { position: absolute; bottom: 0; left: 50%; translate: -50%; padding: 3px 12px; border-radius: 6px 6px 0 0;
  background: #d92d20; color: white; font: 600 12px system-ui }`;

export function showMarker(until: AbortSignal): void {
  const host = document.createElement('pillion-recording');
  host.ariaHidden = 'true';
  const root = host.attachShadow({ mode: 'closed' });
  // A page's content security policy does not apply to a constructed sheet.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  const frame = root.appendChild(document.createElement('div'));
  frame.appendChild(document.createElement('span')).textContent = 'Pillion is recording this tab';
  const show = (): void => document.documentElement?.append(host);
  show();
  addEventListener('DOMContentLoaded', show, { signal: until });
  until.addEventListener('abort', () => host.remove());
}
