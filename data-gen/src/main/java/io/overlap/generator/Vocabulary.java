package io.overlap.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The words of generated queries: some real ones, and pronounceable ones made of syllables. */
final class Vocabulary {
  private static final int MAX_WORD_BYTES = 14;

  /** 32 ways to start a query, most of them empty. */
  static final List<String> OPENINGS =
      padded(
          "how to,what is,best,cheap,buy,where to find,why is my,top 10,free,is,new,used,"
              + "how much is a,when does");

  /** 32 ways to end a query, most of them empty. */
  static final List<String> ENDINGS =
      padded(
          "near me,for sale,2024,review,online,price,in english,for beginners,not working,login,"
              + "pdf,opening hours,meaning,for kids");

  private static final List<String> REAL =
      split(
          "weather,news,recipe,hotel,flights,train,tickets,movie,lyrics,football,score,bank,loan,"
              + "insurance,jobs,salary,phone,laptop,battery,charger,shoes,dress,garden,kitchen,"
              + "pizza,coffee,chicken,bread,doctor,symptoms,school,university,map,museum,beach,"
              + "london,paris,tokyo,chicago,sydney,car,bike,repair,rental,game,guitar,dog,cat,"
              + "calendar,translate,download,password,printer,tax,apartment,restaurant,pharmacy,"
              + "café,crème,münchen,straße,mañana,são,kraków,smörgås,zürich,résumé,"
              + "погода,новости,купить,καιρός,天气,新闻,東京,レシピ,날씨,طقس,मौसम,🍕");
  private static final List<String> ONSETS =
      split("b,c,d,f,g,h,j,k,l,m,n,p,r,s,t,v,w,l,m,n,r,s,t,br,ch,cl,pr,sh,st,tr");
  private static final List<String> VOWELS = split("a,e,i,o,u,a,e,i,o,a,e,o,ea,ou");
  private static final List<String> ACCENTED = split("é,ü,ø,á,ö");
  private static final List<String> CODAS = split(",,,,,n,r,s,l,t,ng,ck,nd");

  private Vocabulary() {}

  /** Always the same {@code count} different words, none of them part of an opening or ending. */
  static List<String> words(int count) {
    Set<String> reserved = new LinkedHashSet<>();
    OPENINGS.forEach(phrase -> Collections.addAll(reserved, phrase.split(" ", -1)));
    ENDINGS.forEach(phrase -> Collections.addAll(reserved, phrase.split(" ", -1)));
    Set<String> words = new LinkedHashSet<>(REAL);
    // Random's sequence is fixed by its specification, so every JVM makes the same words.
    Random random = new Random(1);
    while (words.size() < count) {
      String word = invent(random);
      if (!reserved.contains(word) && word.getBytes(UTF_8).length <= MAX_WORD_BYTES) {
        words.add(word);
      }
    }
    return List.copyOf(words);
  }

  private static String invent(Random random) {
    StringBuilder word = new StringBuilder();
    int roll = random.nextInt(100);
    int syllables = roll < 20 ? 1 : roll < 60 ? 2 : roll < 89 ? 3 : 4;
    for (int syllable = 0; syllable < syllables; syllable++) {
      word.append(pick(ONSETS, random));
      word.append(pick(random.nextInt(100) == 0 ? ACCENTED : VOWELS, random));
    }
    return word.append(pick(CODAS, random)).toString();
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> padded(String phrases) {
    List<String> all = new ArrayList<>(split(phrases));
    all.addAll(Collections.nCopies(32 - all.size(), ""));
    return List.copyOf(all);
  }

  private static List<String> split(String commaSeparated) {
    return List.of(commaSeparated.split(",", -1));
  }
}
