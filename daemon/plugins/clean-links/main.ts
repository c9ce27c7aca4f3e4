import type { Plugin } from '../pillion';

const TRACKING = /^(utm_\w+|fbclid|gclid|msclkid|mc_eid)$/i;

export default function (p: Plugin) {
  // This guards nothing, so if it fails the page opens all the same.
  p.middleware({ name: 'strip-tracking', optional: true }, (call, next) => {
    if (!/^https?:/i.test(call.arguments.url)) return next();
    const url = new URL(call.arguments.url);
    for (const [name] of [...url.searchParams]) {
      if (TRACKING.test(name)) url.searchParams.delete(name);
    }
    return next({ ...call, arguments: { ...call.arguments, url: url.href } });
  });
}
