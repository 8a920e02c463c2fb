export async function playerPage() {}
