// The search addresses that a site declares: schema.org's SearchAction, and OpenSearch descriptions.

import { attribute, mapOf, webAddress } from '../dom/text/words';
import { isOfType, jsonLdObjects, textAt } from './json-ld';

/** What stands for the query in the templates that the daemon gets. */
const PLACEHOLDER = '{query}';
const DESCRIPTION = 'link[rel~=search][type*=opensearch i][href]';
const DEFAULTS = mapOf('startPage=1 startIndex=1 count=20 inputEncoding=UTF-8 outputEncoding=UTF-8');
const FETCH_MS = 3000;

/** Makes a template absolute, with the query's place marked and its optional parts left empty. */
function normalise(template: string, isQuery: (name: string) => boolean, base: string): string[] {
  const mark = 'pillionquerymark';
  const filled = template.replace(/(?:\{|%7B)([\w:-]+)(\??)(?:\}|%7D)/gi, (_, name: string, optional: string) =>
    isQuery(name) ? mark : (!optional && DEFAULTS.get(name)) || '',
  );
  const url = webAddress(filled.trim(), base);
  return url?.href.includes(mark) && !url.host.includes(mark) ? [url.href.replaceAll(mark, PLACEHOLDER)] : [];
}

export function searchActions(): string[] {
  const described = jsonLdObjects()
    .filter((thing) => isOfType(thing, /SearchAction$/) && !/post/i.test(textAt(thing.target, 'httpMethod')))
    .flatMap((action) => [action.target].flat().map((target) => textAt(target) || textAt(target, 'urlTemplate')));
  const marked = [
    ...document.querySelectorAll('[itemtype$=SearchAction] :is([itemprop=target],[itemprop=urlTemplate])'),
  ];
  const templates = [...described, ...marked.map((target) => attribute(target, 'content'))];
  return templates.flatMap((template) => {
    const first = /(?:\{|%7B)([\w:-]+)/i.exec(template)?.[1];
    const named = /(?:\{|%7B)(\w*(?:search|query|term)\w*)/i.exec(template)?.[1];
    return normalise(template, (name) => name === (named ?? first), document.baseURI);
  });
}

export function linksDescription(): boolean {
  return document.querySelector(DESCRIPTION) !== null;
}

/** Reads the templates of an OpenSearch description that give a web page by GET. */
function openSearchTemplates(xml: string, base: string): string[] {
  const urls = [...new DOMParser().parseFromString(xml, 'text/xml').getElementsByTagNameNS('*', 'Url')];
  return urls
    .filter((url) => /html/i.test(attribute(url, 'type')) && /^(get)?$/i.test(attribute(url, 'method')))
    .flatMap((url) => {
      const extra = [...url.children]
        .map((param) => `${attribute(param, 'name')}=${attribute(param, 'value')}`)
        .join('&');
      const template = attribute(url, 'template');
      return normalise(
        extra ? `${template}${template.includes('?') ? '&' : '?'}${extra}` : template,
        (name) => name === 'searchTerms',
        base,
      );
    });
}

async function describedTemplates(): Promise<string[]> {
  const url = webAddress(attribute(document.querySelector(DESCRIPTION), 'href') || 'about:blank');
  if (!url) return [];
  try {
    // Same-origin mode also refuses redirects to other sites, which the site rules have not been asked about.
    const response = await fetch(url, { mode: 'same-origin', signal: AbortSignal.timeout(FETCH_MS) });
    return response.ok ? openSearchTemplates(await response.text(), response.url) : [];
  } catch {
    return [];
  }
}

export async function declaredTemplates(): Promise<string[]> {
  return [...searchActions(), ...(await describedTemplates())];
}
