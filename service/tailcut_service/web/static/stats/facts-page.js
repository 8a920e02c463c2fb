export async function factsPage() {}
