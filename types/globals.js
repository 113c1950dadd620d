// Only types: `tabspec run` supplies the globals themselves.
export {};
