mod lists;
mod tiles;
