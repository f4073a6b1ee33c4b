int helper(int value) {
    return value * value;
}
