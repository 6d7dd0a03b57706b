"""Making a page's requests fail: those whose address matches ``window.broken``."""

# The browser logs each request that really fails, so the page's own `fetch` fails instead.
BREAKABLE_FETCH = """{
    const realFetch = window.fetch;
    window.failed = [];
    window.fetch = (url, options) => {
        if (!window.broken?.test(url)) return realFetch(url, options);
        window.failed.push(url);
        return Promise.reject(new TypeError("Failed to fetch"));
    };
}"""
