// A tab that a page was about to open, and that the worker opens in its place.

export interface NewTabRequest {
  /** The address of the document that asked, as it is now and as it was loaded. */
  from: string;
  loadedFrom: string;
  /** The document's own policies, from its meta elements and from the link or form. */
  referrerPolicy?: string;
  contentPolicies: string[];
  url: string;
  /** Set for a form. A null value is a file input with no file. */
  form?: { method: string; enctype: string; acceptCharset: string; fields: [name: string, value: string | null][] };
}
