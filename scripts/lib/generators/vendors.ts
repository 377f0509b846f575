// The APIs that are called when a study gives no address.

export interface Vendor {
  keyVariable: string;
  /** The address that an agent's calls to `/v1` go to. */
  endpoint(baseUrl?: string): string;
}

export const OPENAI: Vendor = {
  keyVariable: 'OPENAI_API_KEY',
  endpoint: (baseUrl = 'https://api.openai.com/v1') => baseUrl,
};

export const ANTHROPIC: Vendor = {
  keyVariable: 'ANTHROPIC_API_KEY',
  // Its addresses are usually written without their version.
  endpoint: (baseUrl = 'https://api.anthropic.com') => baseUrl.replace(/(\/v1)?\/*$/, '/v1'),
};

export const vendorOf = (model = ''): Vendor => model.startsWith('claude') ? ANTHROPIC : OPENAI;

/** An address of no known vendor may also be written without its version. */
export const endpointAt = (baseUrl?: string): string | undefined =>
  baseUrl && new URL(baseUrl).pathname === '/' ? baseUrl.replace(/\/*$/, '/v1') : baseUrl;
