// Tells card numbers from order numbers and the like. One in ten of all numbers passes the check digit, and only
// the page knows the label or the column that a number stands under. The word lists are model-written.
import { isElement, isField, labelsOf, queryAll, rootsUnder, textBefore, textNodesIn } from '../flat-tree';
import { plainWords, wordList } from '../text/words';

const LONG_NUMBER = /(?<!\d)(?:\d{14,19}|\d{4}(?:[ \u00a0-]\d{4,6}){2}(?:[ \u00a0-]\d{3,4})?)(?!\d)/g;
const ISSUED = /^((4\d|5[0-8]|2[2-7]|35|6[0-7])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17})$/;
const IBAN_START = /\b[A-Z]{2}\d{2}(\s[A-Z\d]{4})*\s$/;
const FILLERS = / (number|numbers|no|nr|num|code|is|nummer|numero|номер)(?= )/g;
const OTHER_NUMBERS =
  wordList(`order, orders, invoice, tracking, parcel, shipment, consignment, waybill, ticket, booking, reference, ref,
  confirmation, receipt, transaction, serial, imei, sku, barcode, ean, gtin, id, iban, case, customer, bestell*, auftrag*, rechnung*,
  sendung*, commande, facture, suivi, pedido, factura, seguimiento, ordine, заказ*, 订单, 单号, 注文, 伝票, 주문, 송장`);
const CARDS = wordList(`*card*, *karte*, carte, tarjeta, cartão, carta, карт*, visa, amex, pan, cc, 卡, カード, 카드`);

const digitsOf = (number: string): string => number.replace(/\D/g, '');

function looksLikeCard(digits: string): boolean {
  if (!ISSUED.test(digits)) return false;
  const weighed = [...digits]
    .reverse()
    .map((digit, at) => (at % 2 ? ((+digit * 2) % 10) + Number(+digit > 4) : +digit));
  return weighed.reduce((sum, digit) => sum + digit) % 10 === 0;
}

function namesOtherNumber(label: string): boolean {
  const words = plainWords(label);
  const last = words.replace(FILLERS, '').trim().split(' ').at(-1);
  return IBAN_START.test(label) || (OTHER_NUMBERS.test(` ${last} `) && !CARDS.test(words.slice(-40)));
}

function columnHeading(node: Node): string | undefined {
  const ROW = 'tr,[role=row]';
  const cell = node.parentElement?.closest('td,[role=cell],[role=gridcell]');
  const row = cell?.closest(ROW);
  const top = row?.closest('table,[role=table],[role=grid]')?.querySelector(ROW);
  if (!cell || !row || !top || top === row || top.children.length !== row.children.length) return undefined;
  const heading = top.children[[...row.children].indexOf(cell)];
  return heading?.matches('th,thead *,[role=columnheader]') ? heading.textContent : undefined;
}

function labelOf(node: Node): string {
  const own = isElement(node) && (node.ariaLabel ?? labelsOf(node)[0]?.textContent);
  return (
    own ||
    (columnHeading(node) ??
      textBefore(node)
        .split('\n')
        .findLast((line) => /\p{L}/u.test(line)) ??
      '')
  );
}

/** The numbers in a text that look like cards. One that no words precede is judged by the label of its place. */
function candidatesIn(text: string, place: Node | string): { number: string; isOther: boolean }[] {
  if (text.length < 14) return [];
  return [...text.matchAll(LONG_NUMBER)]
    .filter(([number]) => looksLikeCard(digitsOf(number)))
    .map(({ 0: number, index }) => {
      const before = text.slice(Math.max(0, index - 60), index);
      const label = /\p{L}/u.test(before) ? before : typeof place === 'string' ? place : labelOf(place);
      return { number, isOther: namesOtherNumber(label) };
    });
}

/** The card numbers in a text, as they are written. `place` is the node that shows the text, or its label. */
export function cardNumbersIn(text: string, place: Node | string): string[] {
  return candidatesIn(text, place).flatMap(({ number, isOther }) => (isOther ? [] : [number]));
}

/** The digits of the numbers in a text that look like cards, but that this page labels as something else. */
export function otherNumbersIn(text: string): string[] {
  const wanted = new Set(candidatesIn(text, '').map(({ number }) => digitsOf(number)));
  if (wanted.size === 0) return [];
  const found = [
    ...rootsUnder()
      .values()
      .flatMap(textNodesIn)
      .flatMap((node) => candidatesIn(node.data, node)),
    ...queryAll('input').flatMap((field) => (isField(field) ? candidatesIn(field.value, field) : [])),
  ];
  const others = new Set(found.filter(({ isOther }) => isOther).map(({ number }) => digitsOf(number)));
  return [...wanted].filter((digits) => others.has(digits));
}
