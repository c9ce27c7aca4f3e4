// Recognises prices in text. The daemon shares the cases in protocol/testdata/prices.json.

const SIGN = '(?:(?:US|CA|AU|NZ|HK|[ACRS])?\\$|[€£¥￥₹₽₩₺₪₴₫฿])';
const CODE = '(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|INR|BRL|CNY|Rs\\.?)';
const AMOUNT = "\\d+(?:[.,'’ ]\\d{3}(?!\\d))*(?:[.,](?:\\d{1,2}|-))?";
const UNIT = '(?:kr|zł|Kč|Ft|lei|руб|грн|TL)(?![a-zа-я])|[円元원]';
// A sign that another number follows belongs to that one, as in "hit 1 $19.00".
const PRICE = new RegExp(`(?:${SIGN}|\\b${CODE}) ?${AMOUNT}|${AMOUNT} ?(?:${SIGN}|${CODE}\\b|${UNIT})(?! ?\\d)`);

export function priceIn(text: string): string | undefined {
  return PRICE.exec(text)?.[0];
}

/** The pattern for text that can only be a price. Row identities ignore it, so "6 Ft" must not match. */
export function unambiguousPrice(amount: string): string {
  return String.raw`\p{Sc}\s?${amount}|${amount}\s?(?:\p{Sc}|USD|EUR|GBP|CHF|kr|zł)`;
}
