export async function statsPage() {}
