module.exports = [{ rules: { 'no-unused-vars': 2 } }];
