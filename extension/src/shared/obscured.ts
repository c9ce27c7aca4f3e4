import { type Facts, Mask } from './protocol';

/**
 * Counts the masks in the words that the gate judges. A model could otherwise blank out "Pay now"
 * by typing those words into a password field.
 */
export function masksIn({ name, labels, hints, href, dialog, heading, notice, group, chosen, form }: Facts): number {
  return (
    JSON.stringify([name, labels, hints, href, dialog, heading, notice, group, chosen, form?.buttons]).split(Mask)
      .length - 1
  );
}
