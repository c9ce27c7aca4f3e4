// Opens the welcome page when a person has just added the extension.

export function welcomeOnInstall(): void {
  chrome.runtime.onInstalled.addListener(async ({ reason }) => {
    if (reason === 'install' && (await addedByHand())) await chrome.tabs.create({ url: 'welcome.html' });
  });
}

/**
 * A browser that a program starts with the extension reports an install too, at every start. A person either
 * comes from the store, or has the extensions page in front, where "Load unpacked" is.
 */
async function addedByHand(): Promise<boolean> {
  const { installType } = await chrome.management.getSelf();
  if (installType === 'normal') return true;
  const inFront = await chrome.tabs.query({ active: true });
  return inFront.some(({ url = '' }) => /^(?!http)[a-z]+:\/\/extensions(\/|$)/.test(url));
}
